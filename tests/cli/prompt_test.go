package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"pimento/tests/server"
)

// terminal is `pimento sql` under a pseudo-terminal.
type terminal struct {
	t    *testing.T
	cmd  *exec.Cmd
	keys *os.File

	mu sync.Mutex
	// screen is all that has been printed, of which expect has passed seen bytes.
	screen string
	seen   int
}

func (u user) open(args ...string) *terminal {
	term := &terminal{t: u.t, cmd: u.command(append([]string{"sql"}, args...)...)}
	term.keys = must(pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 50, Cols: 200}))
	u.t.Cleanup(func() { _, _, _ = term.cmd.Process.Kill(), term.cmd.Wait(), term.keys.Close() })
	go func() {
		for buffer := make([]byte, 4096); ; {
			n, err := term.keys.Read(buffer)
			if err != nil {
				return
			}
			term.mu.Lock()
			term.screen += string(buffer[:n])
			term.mu.Unlock()
		}
	}()
	return term
}

func (term *terminal) all() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen
}

// press types some keys, and waits for each of the texts in turn.
func (term *terminal) press(keys string, texts ...string) {
	term.t.Helper()
	must(term.keys.WriteString(keys))
	for _, text := range texts {
		await(term.t, func() string { return fmt.Sprintf("%q after %q in %q", text, keys, term.all()[term.seen:]) }, func() bool { return strings.Contains(term.all()[term.seen:], text) })
		term.seen += strings.Index(term.all()[term.seen:], text) + len(text)
	}
}

func (term *terminal) quit(keys string) {
	term.t.Helper()
	if term.press(keys); term.cmd.Wait() != nil {
		term.t.Errorf("got %v: %s", term.cmd.ProcessState, term.all())
	}
}

const (
	prompt           = "postgres=> "
	ctrlC, ctrlD, up = "\x03", "\x04", "\x1b[A"
)

func TestPrompt(t *testing.T) {
	s := server.Start(t)
	u := newUser(t).at(s.PGAddr)
	u.sql("", "-q", "-c", `CREATE TABLE invoices (amount_due int, "Mixed Case" text); INSERT INTO invoices VALUES (4100, 'quoted');
		CREATE SCHEMA books; CREATE TABLE books.ledger (amount_paid int)`)
	term := u.open()
	term.press("", prompt)
	term.press("SELECT 6 *\r", "postgres-> ")
	term.press("7 AS answer;\r", " 42", "(1 row)", "Time: ", prompt)
	term.press(up+"\r", " 42", "Time: ", prompt)

	term.press("SELE\t amount_d\t + 1, i.mix\t FROM invo\t i;\r", `SELECT amount_due + 1, i."Mixed Case" FROM invoices i;`, "4101 | quoted", "Time: ", prompt)
	term.press("BEGIN;\r", "postgres=*> ")
	term.press("table boo\t.l\t order by amo\t;\r", "table books.ledger order by amount_paid;", "(0 rows)", "postgres=*> ")
	term.press("nonsense;\r", "42601", "postgres=!> ")
	term.press("ROLLBACK;\r", "Time: ", prompt)
	term.press("\\tim\t\r", "Timing is off", prompt)

	term.press("SELECT pg_sleep(600); DROP TABLE invoices;\r")
	awaitStatement(t, s, "SELECT pg_sleep(600);")
	term.press(ctrlC, "57014", prompt)
	term.press("SELECT 'unfinished\r", "postgres'> ")
	term.press(ctrlC, prompt)

	term.press("COPY invoices FROM STDIN;\r", ">> ")
	term.press("1\ttyped data\r\\.\r", "COPY 1", prompt)
	term.press("COPY invoices FROM STDIN;\r", ">> ")
	term.press("2\tdropped\r", "\n", ">> ")
	term.press(ctrlC, "ERROR", prompt)

	term.press("SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(10);\r", "57P01", "The session is new", prompt)
	term.press("CREATE ROLE ann PASSWORD\r'hunter2';\r", "CREATE ROLE\r\n", prompt)
	term.press("SELECT count(*) + 700 -- a comment\rFROM invoices;\r", " 702", prompt)
	term.press("DROP TABLE invoices\r", "postgres-> ")
	term.quit(ctrlD)

	history := u.read(".pimento_history")
	wantParts(t, history, "SELECT 6 * 7 AS answer;\n", "-- a comment\nFROM invoices;\n")
	if mode := must(os.Stat(filepath.Join(u.home, ".pimento_history"))).Mode(); mode != 0o600 || strings.Contains(history, "hunter2") || strings.Contains(history, "typed data") {
		t.Errorf("the history has the mode %v, and:\n%s", mode, history)
	}
	term = u.open()
	term.press("", prompt)
	term.press("SELECT 6"+up+"\r", " 42", prompt)
	term.press("SELECT count(*) + 800 FROM invoices;\r", " 802", prompt)
	term.quit("\\q\r")

	term = u.with("TERM=dumb").open()
	term.press("SELECT length('"+strings.Repeat("x", 900)+"') + 1;\r", " 901", prompt)
	term.quit("exit\r")
}

func TestPassword(t *testing.T) {
	u := newUser(t)
	s := server.Start(t, "--password-file", u.write("password", "hunter2"))
	u = u.at(s.PGAddr)
	u.fails(2, "PGPASSWORD", "sql", "-w", "-c", "SELECT")
	u.with("PGPASSWORD=wrong").fails(2, "28P01", "sql", "-c", "SELECT")
	u.with("PGPASSWORD=wrong").fails(1, "pimento: password authentication failed", "backup", "copy")
	u.with("PGPASSWORD=hunter2").sql("", "-q", "-c", "CREATE DATABASE other")
	term := u.open()
	term.press("", "Password for postgres: ")
	term.press("hunter2\r", prompt)
	term.press("\\c other\r", "other=> ")
	if term.quit(ctrlD); strings.Contains(term.all(), "hunter2") {
		t.Errorf("the password is shown: %q", term.all())
	}
}

// The statements are held up, by a lock, until their bars have been seen.
func TestProgress(t *testing.T) {
	u := newUser(t)
	u.write("gated.csv", "a\n"+strings.Repeat("1\n", 50_000))
	s := server.Start(t, "--spicepod", u.write("spicepod.yaml", `views:
  - {name: slow, acceleration: {}, sql: "SELECT i FROM generate_series(1, 100000) i WHERE i < 60000 OR pg_advisory_xact_lock(1)::text = ''"}`))
	u = u.at(s.PGAddr)
	await(t, func() string { return "the first load" }, func() bool { return u.command("sql", "-c", "SELECT count(*) FROM slow").Run() == nil })
	u.sql("", "-q", "-c", `CREATE TABLE t (a int);
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
		CREATE TRIGGER hold AFTER INSERT ON t EXECUTE FUNCTION hold()`)
	holder, term := server.Connect(t, s.URL("postgres")), u.open()
	term.press("", prompt)
	for statement, shown := range map[string][]string{
		`\copy t FROM gated.csv CSV HEADER`:                  {"=>] 99%  50000 rows  100kB ", "COPY 50000"},
		"COPY t FROM '" + u.home + "/gated.csv' CSV HEADER;": {"=>] 99%  50000 rows  100kB ", "COPY 50000"},
		"REFRESH MATERIALIZED VIEW slow;":                    {"=>            ] 57%  57344 rows ", "REFRESH"},
	} {
		must(holder.Exec(t.Context(), "SELECT pg_advisory_lock(1)"))
		term.press(statement+"\r", shown[0])
		must(holder.Exec(t.Context(), "SELECT pg_advisory_unlock(1)"))
		term.press("", "\r\x1b[K"+shown[1], prompt)
	}
	u.sql("INSERT 0 1\n", "-c", "INSERT INTO t SELECT 1 FROM pg_sleep(0.6)") // no terminal, no bar
}
