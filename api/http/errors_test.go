package http

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestErrorsHidePasswords(t *testing.T) {
	s := start(t, nil)
	for _, sql := range []string{
		"ALTER USER u PASSWORD 'tiger", `ALTER USER u PASSWORD "tiger"`, "SELECT 1; ALTER USER u PASSWORD tiger", "SELECT 'postgres://u:tiger@h/d'::int",
		"DO $$ BEGIN EXECUTE 'ALTER USER u PASSWORD ''tiger'''; END $$",
	} {
		if got := s.send("POST /v1/sql", sql); got.status != 400 || strings.Contains(got.body, "tiger") {
			t.Errorf("%s: %d %s", sql, got.status, got.body)
		}
	}
	s.want(400, `role "u" does not exist`, "ALTER USER u PASSWORD 'tiger'")
	s.want(400, `column "password" does not exist`, "SELECT password")
}

func TestErrorsAreUTF8(t *testing.T) {
	start(t, nil).wantAt("POST /v1/sql?database=%ff", 404, "\"\uFFFD\"", selectOne)
}

func TestRefusalsReachClientsThatSendAllFirst(t *testing.T) {
	s := start(t, nil, testKeys...)
	for _, c := range []struct {
		key          string
		size, status int
	}{{"reads", 2 * maxBodyBytes, 413}, {"wrong", maxBodyBytes, 401}} {
		conn, err := net.Dial("tcp", s.address)
		must(t, err)
		_, err = fmt.Fprintf(conn, "POST /v1/sql HTTP/1.1\r\nHost: localhost\r\nX-API-Key: %s\r\nContent-Length: %d\r\n\r\n%s", c.key, c.size, make([]byte, c.size))
		must(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must(t, err)
		if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != c.status {
			t.Errorf("got %d %s (%v), want %d", response.StatusCode, body, err, c.status)
		}
		must(t, response.Body.Close())
		must(t, conn.Close())
	}
}
