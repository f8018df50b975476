package client

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/docker/go-units"
	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

const (
	// A bar appears after progressDelay, so that quick statements have none.
	progressDelay, progressInterval = 300 * time.Millisecond, 200 * time.Millisecond
	barWidth                        = 30
	eraseLine                       = "\r\x1b[K"
)

// Each of these gives the work done, the work in all or 0, the rows and the bytes. A refresh is expected to find as many rows as the last.
const (
	copyProgressQuery    = `SELECT bytes_processed, bytes_total, tuples_processed, bytes_processed FROM pg_catalog.pg_stat_progress_copy WHERE pid = $1`
	refreshProgressQuery = `SELECT rows_read, "rows", rows_read, bytes_read FROM pimento_datasets
		WHERE refresh_start IS NOT NULL AND to_regclass(format('%I.%I', schemaname, tablename)) = to_regclass($1)`
)

const comments = `(?s:\s|/\*.*?\*/|--[^\n]*\n)*`

var (
	loadStatement    = regexp.MustCompile(`(?i)^` + comments + `(copy|refresh|insert|merge|create)\b`)
	refreshStatement = regexp.MustCompile(`(?i)^` + comments + `refresh\s+materialized\s+view\s+(?:concurrently\s+)?((?:"[^"]*"|[^\s;"])+)`)
)

// reading is how far a statement has come. Any figure may be 0 for unknown.
type reading struct{ done, total, rows, bytes int64 }

// progress draws a bar on standard error. Its methods do nothing if it is nil.
type progress struct {
	stop  context.CancelFunc
	ended chan struct{}
	// mu is held while the line is written.
	mu      sync.Mutex
	isDrawn bool
}

// watch returns the progress of a load or a refresh, or nil. file may be nil.
func (s *session) watch(sql string, file *copyFile) *progress {
	if s.Quiet || !isTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	verb := loadStatement.FindStringSubmatch(sql)
	if verb == nil {
		return nil
	}
	var query, argument string
	if match := refreshStatement.FindStringSubmatch(sql); match != nil {
		query, argument = refreshProgressQuery, match[1]
	} else if strings.EqualFold(verb[1], "copy") {
		query, argument = copyProgressQuery, fmt.Sprint(s.conn.PID())
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &progress{stop: stop, ended: make(chan struct{})}
	go p.run(ctx, func() (r reading) {
		if query != "" {
			if found, err := s.askAside(ctx, query, argument); err != nil {
				query = "" // the time is still worth showing
			} else if len(found) > 0 {
				for i, figure := range []*int64{&r.done, &r.total, &r.rows, &r.bytes} {
					*figure, _ = strconv.ParseInt(found[0][i], 10, 64) // NULL is 0
				}
			}
		}
		if file != nil {
			r.done, r.total, r.bytes = file.moved.Load(), file.size, file.moved.Load()
		}
		return r
	})
	return p
}

func (p *progress) run(ctx context.Context, measure func() reading) {
	defer close(p.ended)
	for start, wait := time.Now(), progressDelay; ; wait = progressInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		line := measure().bar(time.Since(start))
		if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
			line = runewidth.Truncate(line, width-1, "")
		}
		p.mu.Lock()
		fmt.Fprint(os.Stderr, eraseLine, line)
		p.isDrawn = true
		p.mu.Unlock()
	}
}

// bar never shows 100%, since the commit is still to come. Without a total, a mark moves along it.
func (r reading) bar(elapsed time.Duration) string {
	const mark = "<=>"
	filled, figures := strings.Repeat(" ", int(elapsed/progressInterval)%(barWidth-len(mark)+1))+mark, ""
	if r.total > 0 && r.done <= r.total {
		percent := min(100*r.done/r.total, 99)
		filled, figures = strings.Repeat("=", int(percent*barWidth/100))+">", fmt.Sprintf(" %2d%% ", percent)
	}
	if r.rows > 0 {
		figures += fmt.Sprintf(" %d rows ", r.rows)
	}
	if r.bytes > 0 {
		figures += " " + units.HumanSizeWithPrecision(float64(r.bytes), 3) + " "
	}
	return fmt.Sprintf("[%-*s]%s %.1fs", barWidth, filled, figures, elapsed.Seconds())
}

// interrupt takes the bar away while write runs.
func (p *progress) interrupt(write func()) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.isDrawn {
			fmt.Fprint(os.Stderr, eraseLine)
		}
		p.isDrawn = false
	}
	write()
}

// end takes the bar away for good. It may be called again.
func (p *progress) end() {
	if p != nil {
		p.stop()
		<-p.ended
		p.interrupt(func() {})
	}
}
