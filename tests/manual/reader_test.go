package manual

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pimento/tests/server"
)

// reader follows a page on a server and in a directory of its own.
type reader struct {
	t      *testing.T
	home   string
	server *server.Server
	env    []string
	// python returns an interpreter that has what a program imports.
	python func(program string) string
}

var definesOrders = regexp.MustCompile(`CREATE TABLE (public\.)?orders\b|name: orders\b`)

// newReader gives the page what it takes for granted: a table of orders, unless it makes one, and its files in testdata.
func newReader(t *testing.T, p *page) *reader {
	given := func(extension string) string {
		text, _ := os.ReadFile(filepath.Join("testdata", strings.TrimSuffix(p.path, ".md")+extension)) // most have none
		return string(text)
	}
	pod, sql := given(".yaml"), ""
	for _, b := range p.blocks {
		if b.note == "served" {
			pod += b.text
		} else if b.language == "sql" {
			sql += b.text
		}
	}
	r := &reader{t: t, home: homeFor(t, pod)}
	var flags []string
	if pod != "" {
		flags = []string{"--spicepod", write(t, filepath.Join(r.home, "served.yaml"), pod)}
	}
	r.server = server.Start(t, flags...)
	host, port, _ := net.SplitHostPort(r.server.PGAddr)
	r.env = []string{"HOME=" + r.home, "TMPDIR=" + t.TempDir(), "PGHOST=" + host, "PGPORT=" + port, "SERVER_BINARY=" + must(server.Binary()),
		"PATH=" + must(filepath.Abs("testdata/bin")) + ":" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	if !definesOrders.MatchString(pod + sql) {
		r.prepare("sql", string(must(os.ReadFile("testdata/orders.sql"))))
	}
	if script := given(".sh"); script != "" {
		r.prepare("sh", script)
	}
	return r
}

func (r *reader) prepare(language, text string) {
	if err := r.try(&block{language: language, text: text}); err != nil {
		r.t.Fatal("cannot prepare for the page:", err)
	}
}

// follow runs the blocks that get one of some treatments, in order.
func (r *reader) follow(p *page, treatments ...treatment) {
	for _, b := range p.blocks {
		if how, _ := treat(b); slices.Contains(treatments, how) {
			if err := r.try(b); err != nil {
				r.t.Fatalf("%s: %v", b.place, err)
			}
		}
	}
}

var errorsPlace = regexp.MustCompile(`(?m)^.*(ERROR:)`)

// try expects a block to succeed, unless the page shows its error.
func (r *reader) try(b *block) error {
	text, err := r.localize(b.text)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), 2*time.Minute)
	defer cancel()
	var cmd *exec.Cmd
	switch b.language {
	case "sql":
		cmd = exec.CommandContext(ctx, must(server.Binary()), "sql")
		cmd.Stdin = strings.NewReader(text)
	case "python":
		cmd = exec.CommandContext(ctx, r.python(text), "-c", text)
	default:
		cmd = exec.CommandContext(ctx, "/bin/sh", "-ec", r.prelude(text)+text)
	}
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.home, r.env, time.Second
	got, err := cmd.CombinedOutput()
	if (err != nil) != strings.Contains(b.output, "ERROR:") {
		return fmt.Errorf("it ended with %v:\n%s", cmd.ProcessState, got)
	} else if b.output != "" && !shows(errorsPlace.ReplaceAllString(string(got), "$1"), b.output) {
		return fmt.Errorf("the page shows\n%sbut it printed\n%s", b.output, got)
	}
	return nil
}

// prelude makes curl fail with its request, and gives $ID an async query that has ended.
func (r *reader) prelude(script string) string {
	prelude := `curl() { command curl --silent --show-error --fail-with-body "$@"; }` + "\n"
	if api := r.server.API(r.t); strings.Contains(script, "/v1/queries/$ID") {
		prelude += "ID=" + filepath.Base(api.Await(api.Submit(`{"sql": "SELECT * FROM orders"}`), "SUCCEEDED")) + "\n"
	} else if strings.Contains(script, "/v1/datasets") {
		if err := r.server.Await(r.isReady); err != nil {
			r.t.Fatal(err)
		}
	}
	return prelude
}

func (r *reader) isReady() bool {
	response, err := http.Get("http://" + r.server.HTTPAddr + "/v1/ready")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

var (
	builtBinary  = regexp.MustCompile(`\S*bin/pimento\b`)
	pgAddress    = regexp.MustCompile(`(?:\bdb\.internal|\bdb\.example\.com|\b127\.0\.0\.1|\blocalhost|\b0\.0\.0\.0):5432|\bdb\.internal|\bdb\.example\.com`)
	httpAddress  = regexp.MustCompile(`\b(?:127\.0\.0\.1|localhost|0\.0\.0\.0):8090`)
	absolutePath = regexp.MustCompile(`([\s'"=])/(backups|data|etc|home|mnt|opt|srv|tmp|usr|var)/`)
	anyAddress   = regexp.MustCompile(`\w+://[^\s/'"]*|[\w.]+\.(?:internal|com)\b|(?:localhost|\d+\.\d+\.\d+\.\d+):\d+`)
)

// localize points an example at the reader's server and directory, and refuses one that would reach any other address.
func (r *reader) localize(text string) (string, error) {
	text = builtBinary.ReplaceAllString(text, "pimento")
	text = pgAddress.ReplaceAllString(text, r.server.PGAddr)
	text = httpAddress.ReplaceAllString(text, r.server.HTTPAddr)
	text = absolutePath.ReplaceAllString(text, "${1}"+r.home+"/$2/")
	text = strings.NewReplacer("127.0.0.1:50051", r.server.FlightAddr, "pimento-data/", r.server.DataDir+"/").Replace(text)
	for _, address := range anyAddress.FindAllString(text, -1) {
		if !slices.ContainsFunc([]string{r.server.PGAddr, r.server.HTTPAddr, r.server.FlightAddr}, func(own string) bool { return strings.HasSuffix(address, own) }) {
			return "", fmt.Errorf("it would reach %s; put <!-- not run: REASON --> before the block", address)
		}
	}
	return text, nil
}
