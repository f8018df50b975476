package parse

import "testing"

func TestRedact(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT 'password', password, 'a'`:                                  `SELECT 'password', password, 'a'`,
		`CREATE ROLE a PASSWORD 'it''s' LOGIN`:                              `CREATE ROLE a PASSWORD '********' LOGIN`,
		`alter role a password /* new */ $$x$$; ALTER USER b PASSWORD E'y'`: `alter role a password /* new */ '********'; ALTER USER b PASSWORD '********'`,
		`ALTER ROLE a PASSWORD U&'x' VALID UNTIL 'infinity'`:                `ALTER ROLE a PASSWORD '********' VALID UNTIL 'infinity'`,
		`ALTER ROLE a PASSWORD "secret" LOGIN`:                              `ALTER ROLE a PASSWORD '********'`,
		`CREATE USER a PASSWORD = top-secret`:                               `CREATE USER a PASSWORD = '********'`,
		`ALTER ROLE a PASSWORD NULL; SELECT password FROM t`:                `ALTER ROLE a PASSWORD NULL; SELECT password FROM t`,
		`ALTER ROLE a PASSWORD 'unfinished`:                                 `ALTER ROLE a PASSWORD '********'`,
	} {
		if got := Redact(sql); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
