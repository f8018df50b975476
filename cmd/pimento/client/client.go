package client

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"

	"pimento/cmd/pimento/script"
)

// Options are the flags of `pimento sql`. Those that are zero fall back on the PG* variables.
type Options struct {
	Host, User string
	Port       uint16
	// Database may be a URL or a connection string.
	Database   string
	NoPassword bool

	Inputs                           []Input
	Format, History                  string
	Timing, Quiet, SingleTransaction bool
	// HasTimingFlag keeps the prompt from turning Timing on.
	HasTimingFlag bool
}

// Input is a script, or the name of its file.
type Input struct {
	Text   string
	IsFile bool
}

// Status is an exit status, whose cause has been shown.
type Status int

const (
	statusFailed      Status = 1
	statusNoServer    Status = 2
	statusInterrupted Status = 130
)

func (s Status) Error() string { return fmt.Sprint("exit status ", int(s)) }

// errQuit ends the session without a fault.
var errQuit = errors.New("quit")

// maxFileDepth stops a file that includes itself.
const maxFileDepth = 64

type session struct {
	Options
	*link
	out       *bufio.Writer
	variables map[string]string
	// editor is nil unless there is a prompt.
	editor *editor
	// progress is nil unless a bar may be shown for the running statement.
	progress *progress
	// restriction is the key of \restrict, with which a dump turns off backslash commands.
	restriction string
	fileDepth   int
	// addressFlag is set if another command's flag names the server.
	addressFlag string
}

// input is a script that is being run.
type input struct {
	*script.Scanner
	// name is what errors show with their line, or empty.
	name string
	// isArgument is set for -c, whose COPY data comes from standard input.
	isArgument bool
}

// Run connects, and runs the inputs, standard input or the prompt.
func Run(options Options) error {
	if err := checkFormat(options.Format); err != nil {
		return fmt.Errorf("--format: %w", err)
	}
	s := &session{Options: options, out: bufio.NewWriter(os.Stdout), variables: map[string]string{}}
	var err error
	if s.link, err = s.dial(options.target(), ""); err != nil {
		_ = s.report(err, nil, "") // the status is another
		return statusNoServer
	}
	defer func() { s.close() }() // \c replaces the link
	if len(s.Inputs) == 0 && isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		err = s.converse()
	} else {
		err = s.runInputs()
	}
	if err != nil && s.conn.IsClosed() {
		return statusNoServer
	}
	return err
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (s *session) runInputs() (err error) {
	if len(s.Inputs) == 0 {
		s.Inputs = []Input{{Text: "-", IsFile: true}}
	}
	if s.SingleTransaction {
		if _, err := ask(s.conn, "BEGIN"); err != nil {
			return s.report(err, nil, "")
		}
	}
	for _, next := range s.Inputs {
		if next.IsFile {
			err = s.runFile(next.Text)
		} else {
			err = s.runScript(&input{Scanner: script.New(script.Lines(strings.NewReader(next.Text)), s.variables), isArgument: true})
		}
		if errors.Is(err, errQuit) {
			break
		} else if err != nil {
			return s.report(err, nil, "")
		}
	}
	if s.SingleTransaction {
		_, err := ask(s.conn, "COMMIT")
		return s.report(err, nil, "")
	} else if s.conn.TxStatus() != idle {
		s.say("WARNING:  the script has left a transaction open, which is rolled back\n")
	}
	return nil
}

func (s *session) runFile(path string) error {
	if path == "-" {
		return s.runScript(&input{Scanner: script.New(script.Lines(os.Stdin), s.variables), name: "stdin"})
	} else if s.fileDepth == maxFileDepth {
		return fmt.Errorf("files include each other more than %d deep", maxFileDepth)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	s.fileDepth++
	defer func() { s.fileDepth--; _ = file.Close() }()
	return s.runScript(&input{Scanner: script.New(script.Lines(file), s.variables), name: path})
}

func (s *session) runScript(in *input) error {
	for {
		if err := s.step(in); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// step runs the next statement or command. A failure of that has been reported.
func (s *session) step(in *input) error {
	in.BackslashEscapes = s.conn.ParameterStatus("standard_conforming_strings") == "off"
	item, err := in.Next()
	if err != nil {
		return err
	}
	// COPY data moves the line on, and may still be read after a failure.
	place := &place{in.name, in.Line}
	if item.IsCommand {
		err = s.command(in, item)
	} else {
		err = s.execute(in, item.Text, nil)
	}
	return s.report(cmp.Or(err, s.out.Flush()), place, item.Text)
}

// say writes to standard error, after the results so far.
func (s *session) say(format string, args ...any) {
	_ = s.out.Flush() // the error stays, for step
	s.progress.interrupt(func() { fmt.Fprintf(os.Stderr, format, args...) })
}

// print writes to standard output, whose error stays until it is flushed.
func (s *session) print(text string) { _, _ = s.out.WriteString(text) }

func (s *session) notice(_ *pgconn.PgConn, n *pgconn.Notice) {
	s.say("%s", describe((*pgconn.PgError)(n), ""))
}

func (s *session) notification(_ *pgconn.PgConn, n *pgconn.Notification) {
	s.say("Notification %q with payload %q from process %d\n", n.Channel, n.Payload, n.PID)
}
