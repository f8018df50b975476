package datasets

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// patience is how long a test waits for what should happen soon.
const patience = time.Minute

// pod is a server with its spicepod's directory and one connection, which has the results cache off.
type pod struct {
	*server.Server
	t    *testing.T
	dir  string
	conn *pgconn.PgConn
}

// startPod starts a server, and waits until each dataset is loaded or has failed. The text is the
// spicepod after its header, in which $DIR is the directory that has it and the files.
func startPod(t *testing.T, text string, files map[string]string, flags ...string) *pod {
	t.Helper()
	p := &pod{t: t, dir: t.TempDir()}
	for name, contents := range files {
		p.write(name, contents)
	}
	p.edit(text)
	p.Server = server.Start(t, append([]string{"--spicepod", filepath.Join(p.dir, "spicepod.yaml")}, flags...)...)
	p.connect()
	return p
}

func (p *pod) connect() {
	p.t.Helper()
	p.await("/v1/ready", func() bool {
		status, _ := p.request("GET", "/v1/ready", "")
		return status == http.StatusOK
	})
	p.conn = server.Connect(p.t, p.URL("postgres")+"&pimento.results_cache=off").PgConn()
}

// write replaces a file of the pod's directory in one step.
func (p *pod) write(name, contents string) {
	p.t.Helper()
	path, draft := filepath.Join(p.dir, name), filepath.Join(p.dir, ".draft")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(draft, []byte(contents), 0o600), os.Rename(draft, path)); err != nil {
		p.t.Fatal(err)
	}
}

// edit replaces the spicepod, and does not wait for the server to notice.
func (p *pod) edit(text string) {
	p.t.Helper()
	p.write("spicepod.yaml", "version: v1\nkind: Spicepod\nname: test\n"+strings.ReplaceAll(text, "$DIR", p.dir))
}

// query returns a line for each row, with | between values and NULL for none, or "ERROR sqlstate: message".
func (p *pod) query(sql string) string {
	p.t.Helper()
	results, err := p.conn.Exec(p.t.Context(), sql).ReadAll()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return "ERROR " + failure.Code + ": " + failure.Message
	} else if err != nil {
		p.t.Fatalf("%s: %v", sql, err)
	}
	var lines []string
	for _, result := range results {
		for _, row := range result.Rows {
			values := make([]string, len(row))
			for i, value := range row {
				if values[i] = string(value); value == nil {
					values[i] = "NULL"
				}
			}
			lines = append(lines, strings.Join(values, "|"))
		}
	}
	return strings.Join(lines, "\n")
}

func (p *pod) expect(sql, want string) {
	p.t.Helper()
	if got := p.query(sql); got != want {
		p.t.Errorf("%s\ngot:\n%s\nwant:\n%s", sql, got, want)
	}
}

// eventually repeats a query until it has the answer.
func (p *pod) eventually(sql, want string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); p.query(sql) != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s\nstill gives:\n%s\nwant:\n%s", sql, p.query(sql), want)
		}
	}
}

func (p *pod) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// request calls the HTTP API. Names and values alternate in headers.
func (p *pod) request(method, path, body string, headers ...string) (status int, response string) {
	p.t.Helper()
	r, err := http.NewRequestWithContext(p.t.Context(), method, "http://"+p.HTTPAddr+path, strings.NewReader(body))
	if err != nil {
		p.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		p.t.Fatal(err)
	}
	text, err := io.ReadAll(answer.Body)
	if err := errors.Join(err, answer.Body.Close()); err != nil {
		p.t.Fatal(err)
	}
	return answer.StatusCode, string(text)
}

// datasetError returns the last error that the server has logged for a dataset, or "".
func (p *pod) datasetError(name string) (message string) {
	for line := range strings.Lines(p.Output()) {
		var record struct{ Dataset, Error string }
		if json.Unmarshal([]byte(line), &record) == nil && record.Dataset == name && record.Error != "" {
			message = record.Error
		}
	}
	return message
}

// startExample is startPod for a directory of examples/.
func startExample(t *testing.T, name string) *pod {
	p := &pod{t: t, Server: server.Start(t, "--spicepod", must(filepath.Abs("../../examples/"+name+"/spicepod.yaml")))}
	p.connect()
	return p
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// kill ends the server with kill -9, starts it again, and connects without waiting for it to be ready.
func (p *pod) kill() {
	p.t.Helper()
	if err := p.Restart(); err != nil {
		p.t.Fatal(err)
	}
	p.conn = server.Connect(p.t, p.URL("postgres")+"&pimento.results_cache=off").PgConn()
}
