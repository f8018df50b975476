//go:build integration

package clients

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pimento/tests/peers"
)

func TestMigrations(t *testing.T) {
	servers := startServers(t)
	for name, steps := range map[string]func(*migration){
		"flyway": flyway, "goose": goose, "golangmigrate": golangMigrate, "alembic": alembic, "django": django,
		"knex": upFailDown(node("node/knex.js")), "sequelize": upFailDown(node("node/sequelize.js")), "activerecord": upFailDown(activeRecord),
		"dbt": dbt,
	} {
		t.Run(name, func(t *testing.T) {
			servers.compare(t, name, func(t *testing.T, database *url.URL) string {
				database.User = url.User("postgres")
				m := &migration{transcript: transcript{t: t}, database: database}
				steps(m)
				return m.String()
			})
		})
	}
}

// migration is one tool's work on one database.
type migration struct {
	transcript
	database *url.URL
	tool     command
}

// varying matches what differs between any two dumps.
var varying = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)

// dump returns the schema and the rows, but for those of the tools' own tables, which hold times.
func (m *migration) dump() string {
	pgDump := command{args: []string{filepath.Join(peers.Installation(m.t, peers.Oracle).BinDir, "pg_dump")}}
	rows := pgDump.output(m.t, m.database, "--data-only", "--column-inserts",
		"--exclude-table-data=*.*(migration|history|version|metadata|snapshot)*")
	lines := strings.Split(varying.ReplaceAllString(randomUUID.ReplaceAllString(rows, "UUID"), ""), "\n")
	// A failed migration does not give back the numbers that it drew.
	lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "INSERT") })
	slices.Sort(lines)
	return varying.ReplaceAllString(pgDump.output(m.t, m.database, "--schema-only"), "") + strings.Join(lines, "\n")
}

var randomUUID = regexp.MustCompile(`\w{8}-\w{4}-4\w{3}-\w{4}-\w{12}`)

// step runs the tool, and returns what it printed.
func (m *migration) step(args ...string) string {
	printed := m.tool.output(m.t, m.database, args...)
	m.show(m.dump())
	return printed
}

// fails runs a migration that ends in a duplicate key, and checks that it leaves nothing behind.
func (m *migration) fails(args ...string) {
	before := m.dump()
	printed, problems, err := m.tool.try(m.t, m.database, args...)
	if err == nil || !strings.Contains(printed+problems, "could not create unique index") {
		m.t.Fatalf("%v: the failing migration gives %v\n%s\n%s", args, err, printed, problems)
	}
	if m.dump() != before {
		m.t.Errorf("%v: the failed migration has changed the database", args)
	}
}

// upFailDown runs a program that takes those three words.
func upFailDown(install program) func(*migration) {
	return func(m *migration) {
		m.tool = install(m.t)
		m.show(m.step("up"))
		m.fails("fail")
		m.show(m.step("down"))
	}
}

// scripts writes the migrations in migrations/sql to a new directory, each as the one file that convert makes of it.
func (m *migration) scripts(convert func(name, up, down string) (file, text string)) string {
	dir := m.t.TempDir()
	ups, err := filepath.Glob("migrations/sql/*.up.sql")
	m.check(err)
	for _, path := range ups {
		stem := strings.TrimSuffix(path, ".up.sql")
		up, err := os.ReadFile(path)
		m.check(err)
		down, err := os.ReadFile(stem + ".down.sql")
		m.check(err)
		file, text := convert(filepath.Base(stem), string(up), string(down))
		m.check(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644))
	}
	return dir
}

func flyway(m *migration) {
	m.tool = java("Migrate")(m.t)
	dir := m.scripts(func(name, up, _ string) (string, string) {
		return "V" + strings.Replace(name, "_", "__", 1) + ".sql", up
	})
	m.step(dir, "2")
	m.fails(dir, "3")
	m.step(dir, "clean")
}

func goose(m *migration) {
	dir := m.scripts(func(name, up, down string) (string, string) {
		return name + ".sql", "-- +goose Up\n-- +goose StatementBegin\n" + up + "-- +goose StatementEnd\n-- +goose Down\n" + down
	})
	const onlyPostgres = "no_clickhouse,no_libsql,no_mssql,no_mysql,no_sqlite3,no_vertica,no_ydb"
	m.tool.args = []string{peers.GoProgram(m.t, "github.com/pressly/goose/v3/cmd/goose@v3.30.2", onlyPostgres), "-dir", dir, "postgres", m.database.String()}
	m.step("up-to", "2")
	m.fails("up")
	m.step("down")
	m.step("reset")
}

func golangMigrate(m *migration) {
	m.tool.args = []string{peers.GoProgram(m.t, "github.com/golang-migrate/migrate/v4/cmd/migrate@v4.20.1", "postgres"),
		"-path", "migrations/sql", "-database", m.database.String()}
	m.step("goto", "2")
	m.fails("up")
	m.step("force", "2")
	m.step("down", "1")
	m.step("down", "-all")
}

func alembic(m *migration) {
	m.tool = python("-m", "alembic", "--config", "migrations/alembic/alembic.ini")(m.t)
	m.step("upgrade", "reshape")
	m.show(m.step("check")) // it fails if autogenerate finds a difference
	m.fails("--name", "failing", "upgrade", "head")
	m.step("downgrade", "-1")
	m.step("downgrade", "base")
}

func django(m *migration) {
	m.tool = python("migrations/django/manage.py")(m.t)
	m.step("migrate", "library", "0001")
	for _, app := range []string{"admin", "sessions", "flatpages", "redirects", "auth"} {
		m.tool.output(m.t, m.database, "migrate", app)
	}
	m.fails("migrate")
	m.show(m.step("showmigrations"))
	for _, app := range []string{"contenttypes", "sites", "sessions"} {
		m.step("migrate", app, "zero")
	}
}

func activeRecord(*testing.T) command {
	return command{args: []string{"ruby", "migrations/ruby/migrate.rb"}}
}

func dbt(m *migration) {
	bin, scratch := peers.Venv(m.t, "dbt", "migrations/dbt/requirements.txt"), m.t.TempDir()
	m.check(os.CopyFS(scratch, os.DirFS("migrations/dbt")))
	m.tool = command{[]string{filepath.Join(bin, "dbt")}, []string{"DBT_PROJECT_DIR=" + scratch, "DBT_PROFILES_DIR=" + scratch, "DO_NOT_TRACK=1"}}
	execute(m.t, m.database.String(), schema+"ALTER TABLE shop.customers DROP joined")
	m.step("build")
	execute(m.t, m.database.String(), `
		UPDATE shop.customers SET state = 'happy' WHERE id = 1;
		UPDATE shop.orders SET quantity = 9, placed = placed + interval '1 year' WHERE id % 10 = 0;
		INSERT INTO shop.orders (customer_id, placed) VALUES (2, '2026-01-01')`)
	m.step("build")
	m.tool.output(m.t, m.database, "docs", "generate")
}
