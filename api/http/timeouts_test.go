package http

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pimento/catalog/spicepod"
	"pimento/tests/pipes"
)

// withPipes runs a server in memory, on a clock that moves only when all wait.
func withPipes(t *testing.T, test func(t *testing.T, dial func() net.Conn), keys ...spicepod.APIKey) {
	synctest.Test(t, func(t *testing.T) {
		listener := pipes.Listen()
		startOn(t, listener, nil, keys...)
		test(t, func() net.Conn {
			conn := listener.Dial()
			t.Cleanup(func() { must(t, conn.Close()) })
			return conn
		})
	})
}

func postHead(length int, headers string) string {
	return fmt.Sprintf("POST /v1/sql HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n%s\r\n", length, headers)
}

func post(sql, headers string) string { return postHead(len(sql), headers) + sql }

// nextStatus returns "closed" if no whole response comes.
func nextStatus(answers *bufio.Reader) string {
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return "closed"
	}
	defer func() { _ = response.Body.Close() }()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return "closed"
	}
	return fmt.Sprint(response.StatusCode)
}

func TestClientThatPauses(t *testing.T) {
	withPipes(t, func(t *testing.T, dial func() net.Conn) {
		last := post("SELECT 1", "Connection: close\r\n")
		lineEnd, headEnd := strings.Index(last, "\n")+1, strings.Index(last, "SELECT")
		for name, c := range map[string]struct {
			limit         time.Duration
			before, after string
			timely, late  string
		}{
			"in the headers":   {10 * time.Second, last[:lineEnd], last[lineEnd:], "200 closed", "closed"},
			"in the body":      {30 * time.Second, last[:headEnd+1], last[headEnd+1:], "200 closed", "408 closed"},
			"between requests": {2 * time.Minute, post("SELECT 1", ""), last, "200 200 closed", "200 closed"},
		} {
			for pause, want := range map[time.Duration]string{c.limit - time.Millisecond: c.timely, c.limit + time.Millisecond: c.late} {
				conn, sent := dial(), make(chan struct{})
				go func() {
					defer close(sent)
					_, _ = io.WriteString(conn, c.before) // the answers tell
					time.Sleep(pause)
					_, _ = io.WriteString(conn, c.after)
				}()
				answers := bufio.NewReader(conn)
				got := nextStatus(answers)
				for !strings.HasSuffix(got, "closed") {
					got += " " + nextStatus(answers)
				}
				if <-sent; got != want {
					t.Errorf("%v %s: got %s, want %s", pause, name, got, want)
				}
			}
		}
	})
}

func TestClientThatReadsSlowly(t *testing.T) {
	withPipes(t, func(t *testing.T, dial func() net.Conn) {
		for pause, want := range map[time.Duration]error{time.Minute - time.Millisecond: io.EOF, time.Minute + time.Millisecond: io.ErrUnexpectedEOF} {
			conn := dial()
			_, err := io.WriteString(conn, post("SELECT repeat('x', 2 << 20)", "Cache-Control: no-store\r\n"))
			must(t, err)
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			must(t, err)
			for err == nil {
				time.Sleep(pause)
				_, err = io.CopyN(io.Discard, response.Body, 512<<10)
			}
			if _ = response.Body.Close(); err != want {
				t.Errorf("512 KB each %v: got %v, want %v", pause, err, want)
			}
		}
	})
}

func TestRefusedBodyIsReadForAWhile(t *testing.T) {
	withPipes(t, func(t *testing.T, dial func() net.Conn) {
		conn, start := dial(), time.Now()
		_, err := io.WriteString(conn, postHead(1<<30, ""))
		if got := nextStatus(bufio.NewReader(conn)); got != "413" {
			t.Errorf("got %s", got)
		}
		for ; err == nil; _, err = conn.Write(make([]byte, 64<<10)) {
			time.Sleep(100 * time.Millisecond)
		}
		if took := time.Since(start); took < 10*time.Second || took > 11*time.Second {
			t.Errorf("it was read for %v", took)
		}
	})
}

func TestConnectionsWithoutCredentials(t *testing.T) {
	withPipes(t, func(t *testing.T, dial func() net.Conn) {
		want := func(conn net.Conn, headers, want string) {
			t.Helper()
			synctest.Wait()
			_, _ = io.WriteString(conn, post("SELECT 1", headers)) // the answer tells
			if got := nextStatus(bufio.NewReader(conn)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		known := dial()
		want(known, reader+"\r\n", "200")
		oldest, second := dial(), dial()
		for range 4096 - 2 {
			dial()
		}
		want(oldest, "", "401")
		dial()
		want(oldest, "", "closed")
		want(second, "", "401")
		want(known, reader+"\r\n", "200")
	}, testKeys...)
}
