package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"pimento/tests/server"
)

func TestLogIsJSONInAPipe(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--log-level", "debug")
	wantOutput(t, s.URL("postgres"), "SELECT 1 / 0;", "ERROR: 22012")
	must(t, s.Terminate())
	for line := range strings.Lines(s.Output()) {
		var record struct{ Level, Time, Message string }
		if strings.HasPrefix(line, "Connect with:") { // standard output
			continue
		} else if err := json.Unmarshal([]byte(line), &record); err != nil || record.Level == "" || record.Time == "" || record.Message == "" {
			t.Errorf("%q is not a record with a level, a time and a message: %v", line, err)
		}
	}
}

func TestLogIsReadableOnATerminal(t *testing.T) {
	t.Parallel()
	_, err := server.Binary() // a first build does not count against the timeout
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), exitTimeout)
	defer cancel()
	screen, terminal := openTerminal(t)
	cmd := serveCommand(ctx, t, t.TempDir())
	cmd.Stderr = terminal
	must(t, cmd.Start())
	defer func() {
		cancel()
		_ = cmd.Wait() // it was killed
	}()
	must(t, terminal.Close())

	colour, ready := regexp.MustCompile(`\x1b\[\d+m`), regexp.MustCompile(`^\d\d:\d\d:\d\d INF ready .*pg=127\.0\.0\.1:\d+`)
	var seen []string
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		if seen = append(seen, lines.Text()); ready.MatchString(colour.ReplaceAllString(lines.Text(), "")) {
			return
		}
	}
	t.Errorf("no line matches %s: %q", ready, seen)
}

// openTerminal returns the two ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (screen, terminal *os.File) {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { must(t, screen.Close()) })
	must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	return screen, terminal
}
