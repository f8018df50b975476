package parse

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT 'password', password, 'a'`:                                  `SELECT 'password', password, 'a'`,
		`CREATE ROLE a PASSWORD 'it''s' LOGIN`:                              `CREATE ROLE a PASSWORD '********' LOGIN`,
		`alter role a password /* new */ $$x$$; ALTER USER b PASSWORD E'y'`: `alter role a password /* new */ '********'; ALTER USER b PASSWORD '********'`,
		`ALTER ROLE a PASSWORD U&'x' VALID UNTIL 'infinity'`:                `ALTER ROLE a PASSWORD '********' VALID UNTIL 'infinity'`,
		`ALTER ROLE a PASSWORD "secret" LOGIN`:                              `ALTER ROLE a PASSWORD '********'`,
		`CREATE USER a PASSWORD = top-secret`:                               `CREATE USER a PASSWORD = '********'`,
		`ALTER ROLE a PASSWORD NULL; SELECT password FROM t`:                `ALTER ROLE a PASSWORD NULL; SELECT password FROM t`,
		`CREATE ROLE no_password LOGIN`:                                     `CREATE ROLE no_password LOGIN`,
		`DO $$BEGIN ALTER ROLE a PASSWORD 'x'; END$$`:                       `DO $$BEGIN ALTER ROLE a PASSWORD '********'; END$$`,
		`DO $b$BEGIN ALTER ROLE a PASSWORD 'cu`:                             `DO $b$BEGIN ALTER ROLE a PASSWORD '********'`,
		`DO 'BEGIN ALTER ROLE a PASSWORD ''x''; END'`:                       `DO 'BEGIN ALTER ROLE a PASSWORD ********'`,
		`DO $$BEGIN EXECUTE format('ALTER ROLE a PASSWORD %L', 'x'); END$$`: `DO $$BEGIN EXECUTE format('ALTER ROLE a PASSWORD %L', '********'); END$$`,
		`SELECT f('host=h password=x user=u', 1)`:                           `SELECT f('host=h password=********', 1)`,
		`SELECT $$host=h password=x$$, 1`:                                   `SELECT $$host=h password='********'$$, 1`,
		`SELECT 'postgres://u:x@h:5432/d', 'http://h:80/'`:                  `SELECT 'postgres://u:********@h:5432/d', 'http://h:80/'`,
		`SELECT 'postgres://u:cu`:                                           `SELECT 'postgres://u:********`,
		`SELECT 1 /* PASSWORD 'x' */`:                                       `SELECT 1 /* PASSWORD ******** */ `,
		`ALTER ROLE a PASSWORD 'unfinished`:                                 `ALTER ROLE a PASSWORD '********'`,
	} {
		if got := Redact(sql); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("DO $a$ password $$ u&'x' /* ://a:")
	f.Add("SELECT -1, u&, $, $1 ORDER BY 1)")
	f.Fuzz(func(t *testing.T, rest string) {
		const secret = "hunter2"
		sql := "ALTER ROLE a PASSWORD '" + secret + "';" + rest
		if got := Redact(sql) + RedactMessage(`near "`+secret+`"`, sql); strings.Contains(got, secret) && !strings.Contains(rest, secret) {
			t.Errorf("%q gives %q", sql, got)
		}
		if Fingerprint(rest) == 0 || !strings.HasPrefix(Normalize("SELECT "+rest), "SELECT") {
			t.Errorf("%q has no normal form", rest)
		}
	})
}
