package client

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"github.com/peterh/liner"
	"golang.org/x/term"

	"pimento/cmd/pimento/script"
)

// editor reads lines at the prompt.
type editor struct {
	*session
	in      *input
	history *history
	// line is nil on a terminal that cannot edit lines, which plain then reads.
	line  *liner.State
	plain *bufio.Reader
	// isCopying is set while COPY data is typed.
	isCopying bool
}

// minEditWidth is the width of a terminal below which liner may give up editing, and then cuts long lines.
const minEditWidth = 40

// converse runs the prompt until the user quits.
func (s *session) converse() error {
	e := &editor{session: s, plain: bufio.NewReader(os.Stdin)}
	e.in = &input{Scanner: script.New(e.read, s.variables)}
	s.editor, s.Timing = e, s.Timing || !s.HasTimingFlag
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width >= minEditWidth && liner.TerminalSupported() {
		e.line = liner.NewLiner()
		defer func() { _ = e.line.Close() }()
		e.line.SetCtrlCAborts(true)
		e.line.SetMultiLineMode(true)
		e.line.SetTabCompletionStyle(liner.TabPrints)
		e.line.SetWordCompleter(e.complete)
		// Between statements, Ctrl-C must not end the session and leave the terminal raw.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	e.history = openHistory(s.History, e.line, func(err error) { s.say("WARNING:  the history is not kept: %v\n", err) })
	defer e.history.endEntry()
	if !s.Quiet {
		s.say("%sType \\? for help, and \\q to quit.\n", s.connection())
	}
	for {
		err := s.step(e.in)
		e.isCopying = false
		switch _, isShown := errors.AsType[Status](err); {
		case errors.Is(err, errQuit):
			return nil
		case err == nil, errors.Is(err, liner.ErrPromptAborted):
			continue
		case !isShown:
			return s.report(err, nil, "")
		}
		if e.in.SkipLine(); s.conn.IsClosed() {
			if err := s.report(s.reconnect(e.in, nil), nil, ""); err != nil {
				return err
			}
			s.say("The session is new: any open transaction was rolled back, and settings are reset.\n")
		}
	}
}

// read is the scanner's source of lines.
func (e *editor) read() (string, error) {
	if e.isCopying {
		line, err := e.prompt(">> ")
		if err != nil {
			return "", err
		}
		return line + "\n", nil
	}
	isFirst, state := e.in.Pending() == "", "-"
	if isFirst {
		e.history.endEntry()
		state = "="
	} else if e.in.InQuotes() {
		state = "'"
	}
	state += map[byte]string{'T': "*", 'E': "!"}[e.conn.TxStatus()]
	line, err := e.prompt(promptName(e.config.Database) + state + "> ")
	if err == io.EOF { // which would run a statement that is half typed
		e.say("\n")
		return "", errQuit
	} else if err != nil {
		return "", err
	}
	e.history.add(line, e.in.InQuotes())
	if word := strings.ToLower(strings.TrimRight(line, " ;")); isFirst && slices.Contains([]string{"exit", "quit"}, word) {
		return "", errQuit
	} else if isFirst && word == "help" {
		line = `\?`
	}
	return line + "\n", nil
}

// promptName fits a database's name into a prompt of minEditWidth.
func promptName(database string) string {
	return runewidth.Truncate(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.C, r) {
			return '?'
		}
		return r
	}, database), minEditWidth/2, "...")
}

func (e *editor) prompt(text string) (string, error) {
	if e.line != nil {
		return e.line.Prompt(text)
	}
	_, _ = os.Stdout.WriteString(text)
	line, err := e.plain.ReadString('\n')
	return strings.TrimSuffix(line, "\n"), err
}
