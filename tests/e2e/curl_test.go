//go:build integration

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"pimento/tests/server"
)

// curl returns the body and then the status, or how curl has failed.
func curl(t *testing.T, args ...string) string {
	output, err := exec.CommandContext(t.Context(), "curl", append([]string{"-q", "-sS", "--noproxy", "*", "-w", " %{http_code}"}, args...)...).CombinedOutput()
	if err != nil {
		return err.Error()
	}
	return string(output)
}

func wantCurl(t *testing.T, suffix string, args ...string) {
	t.Helper()
	if got := curl(t, args...); !strings.HasSuffix(got, suffix) {
		t.Errorf("curl %q: got %.300q, want it to end in %q", args, got, suffix)
	}
}

func TestCurlWithoutCredentials(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--shutdown-timeout", "100ms")
	url := "http://" + s.HTTPAddr + "/v1/sql"
	wantCurl(t, `[{"a":"1+1&%20"}] 200`, url, "-d", "SELECT '1+1&%20' a")
	wantCurl(t, "a\n7\n 200", url, "-H", "Accept: text/csv", "-H", "Content-Type: application/json", "-d", `{"sql":"SELECT :a a","parameters":{"a":7}}`)
	wantCurl(t, " 403", url, "-H", "Origin: https://example.com", "-d", "SELECT 1")
	wantCurl(t, "bytes\n 413", url, "--data-binary", "@"+writeFile(t, "large.sql", make([]byte, 17<<20)))
	wantCurl(t, "exit status 18", url, "-d", "SELECT i, 1 / (i - 200000) FROM generate_series(1, 200000) i")

	interrupted := make(chan string, 1)
	go func() { interrupted <- curl(t, url, "-d", "SELECT pg_sleep(3600)") }()
	for curl(t, url, "-d", "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep%'") == `[{"count":0}] 200` {
		time.Sleep(10 * time.Millisecond)
	}
	must(t, s.Terminate())
	if got := <-interrupted; !strings.HasSuffix(got, "57P01)\n 503") {
		t.Errorf("at shutdown: got %q", got)
	}
}

func TestCurlWithPasswordAndOptionalTLS(t *testing.T) {
	t.Parallel()
	certFile, keyFile := writeCertificate(t)
	s := server.Start(t, "--tls-cert", certFile, "--tls-key", keyFile, "--password-file", writeFile(t, "password", []byte("secret")))
	for scheme, encrypted := range map[string]bool{"http://": false, "https://": true} {
		args := []string{"--cacert", certFile, scheme + s.HTTPAddr + "/v1/sql", "-d", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"}
		wantCurl(t, " 401", args...)
		wantCurl(t, " 401", append(args, "-u", "postgres:wrong")...)
		wantCurl(t, fmt.Sprintf(`[{"ssl":%t}] 200`, encrypted), append(args, "-u", "postgres:secret")...)
	}
}

func TestCurlWithKeysAndRequiredTLS(t *testing.T) {
	t.Parallel()
	certFile, keyFile := writeCertificate(t)
	pod := fmt.Appendf(nil, "runtime:\n  tls: {certificate_file: %q, key_file: %q}\n  auth: {api-key: {keys: [first-key, 'second-key:rw']}}\n", certFile, keyFile)
	s := server.Start(t, "--spicepod", writeFile(t, "spicepod.yaml", pod), "--log-level", "debug")
	args := []string{"--cacert", certFile, "https://" + s.HTTPAddr + "/v1/sql", "-d", "CREATE TABLE t (a int)"}
	wantCurl(t, " 401", args...)
	wantCurl(t, " 403", append(args, "-H", "X-API-Key: first-key")...)
	wantCurl(t, "[] 200", append(args, "--oauth2-bearer", "second-key")...)
	wantCurl(t, "https://\n 403", "http://"+s.HTTPAddr+"/v1/sql", "-H", "X-API-Key: first-key", "-d", "SELECT 1")
	wantCurl(t, "ready 200", "http://"+s.HTTPAddr+"/v1/ready")
	wantCurl(t, " 200", "--cacert", certFile, "https://"+s.HTTPAddr+"/metrics")
	if strings.Contains(s.Output(), "first-key") || strings.Contains(s.Output(), "second-key") {
		t.Errorf("the log has a key:\n%s", s.Output())
	}
}
