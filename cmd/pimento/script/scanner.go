// Package script splits psql scripts into statements, backslash commands and COPY data.
package script

import (
	"bufio"
	"io"
	"regexp"
	"strings"
)

const (
	wordPattern = `[A-Za-z_[:^ascii:]][\w[:^ascii:]]*`
	blanks      = " \t\r\f"
)

var (
	// A number swallows the letters after it, so that 1e'…' opens no E string.
	wordToken     = regexp.MustCompile(`^(?:\d\w*|[\w[:^ascii:]][\w$[:^ascii:]]*)`)
	dollarQuote   = regexp.MustCompile(`^\$(?:` + wordPattern + `)?\$`)
	variableToken = regexp.MustCompile(`^:(\w+|'\w+'|"\w+")`)
	// The body of a routine may hold semicolons between BEGIN and END.
	routineHead = regexp.MustCompile(`^create (or replace )?(function|procedure) `)
)

// Item is a complete statement, or a backslash command with its arguments.
type Item struct {
	Text      string
	IsCommand bool
	Args      []string
}

// Scanner splits a script into items, line by line as psql does: COPY data
// starts on the line after its statement, whatever else that line holds.
type Scanner struct {
	// Line counts the lines that have been read.
	Line int
	// BackslashEscapes is set if plain string constants have them.
	BackslashEscapes bool

	read      func() (string, error)
	line      string // what is left of the current line
	variables map[string]string

	statement    strings.Builder
	words        string // the statement's first few words
	closingQuote string // set inside a string or quoted name
	quoteEscapes bool
	commentDepth int
	parenDepth   int
	blockDepth   int
}

// New returns a scanner of the lines that read gives, as bufio.Reader's ReadString would. It asks for none before it needs it.
func New(read func() (string, error), variables map[string]string) *Scanner {
	return &Scanner{read: read, variables: variables}
}

// Lines returns the read function of a stream.
func Lines(r io.Reader) func() (string, error) {
	buffered := bufio.NewReader(r)
	return func() (string, error) { return buffered.ReadString('\n') }
}

// Next returns io.EOF after the last item. Any other error drops the statement that has been begun.
func (s *Scanner) Next() (Item, error) {
	for {
		switch {
		case s.line == "":
			line, err := s.readLine()
			if err != nil {
				if text := s.TakeStatement(); text != "" && err == io.EOF {
					return Item{Text: text}, nil
				}
				return Item{}, err
			}
			s.line = strings.TrimSuffix(line, "\n")
			if s.statement.Len() > 0 && (s.line != "" || s.closingQuote != "" || s.commentDepth > 0) && !s.atCommand() {
				s.statement.WriteByte('\n')
			}
		case s.closingQuote != "":
			s.scanQuoted()
		case s.commentDepth > 0:
			s.scanComment()
		case s.atCommand():
			return s.scanCommand(), nil
		case s.line[0] == ';' && s.parenDepth == 0 && s.blockDepth == 0:
			s.keep(1)
			return Item{Text: s.TakeStatement()}, nil
		default:
			s.scanToken()
		}
	}
}

func (s *Scanner) readLine() (string, error) {
	line, err := s.read()
	if err != nil && (err != io.EOF || line == "") {
		return "", err
	} else if s.Line++; s.Line == 1 {
		line = strings.TrimPrefix(line, "\ufeff")
	}
	return line, nil
}

// Pending returns the statement that has been begun.
func (s *Scanner) Pending() string { return s.statement.String() }

// InQuotes reports whether that ends inside a string or a quoted name.
func (s *Scanner) InQuotes() bool { return s.closingQuote != "" }

// TakeStatement returns the text gathered so far and starts a new statement.
func (s *Scanner) TakeStatement() string {
	text := s.statement.String()
	s.statement.Reset()
	s.words, s.closingQuote, s.commentDepth, s.parenDepth, s.blockDepth = "", "", 0, 0, 0
	return text
}

// SkipLine drops what is left of the current line.
func (s *Scanner) SkipLine() { s.line = "" }

// CopyLine returns the next line of COPY data with its line break, or io.EOF at the end marker, which binary data does not have.
func (s *Scanner) CopyLine(isBinary bool) (string, error) {
	line, err := s.readLine()
	if !isBinary && (line == "\\.\n" || line == "\\.\r\n" || line == `\.`) {
		return "", io.EOF
	}
	return line, err
}

func (s *Scanner) at(prefix string) bool { return strings.HasPrefix(s.line, prefix) }

func (s *Scanner) atCommand() bool {
	return s.closingQuote == "" && s.commentDepth == 0 && s.at(`\`) && !s.at(`\;`) && !s.at(`\:`)
}

// keep moves up to n bytes from the line to the statement.
func (s *Scanner) keep(n int) {
	n = min(n, len(s.line))
	s.statement.WriteString(s.line[:n])
	s.line = s.line[n:]
}

func (s *Scanner) scanToken() {
	switch c := s.line[0]; {
	case s.at("--"):
		s.keepUnlessLeading(len(s.line))
	case strings.IndexByte(blanks, c) >= 0:
		s.keepUnlessLeading(1)
	case s.at("/*"):
		s.scanComment()
	case s.at("E'") || s.at("e'"):
		s.openQuote(2, "'", true)
	case c == '\'' || c == '"':
		s.openQuote(1, string(c), c == '\'' && s.BackslashEscapes)
	case c == '$' && dollarQuote.MatchString(s.line):
		tag := dollarQuote.FindString(s.line)
		s.openQuote(len(tag), tag, false)
	case c == '\\': // \; and \: stand for the bare character
		s.line, s.words = s.line[1:], ""
		s.keep(1)
	case s.at("::"):
		s.keep(2)
	case c == ':':
		s.statement.WriteString(s.scanVariable())
	case c == '(':
		s.parenDepth++
		s.keep(1)
	case c == ')':
		s.parenDepth = max(s.parenDepth-1, 0)
		s.keep(1)
	default:
		word := wordToken.FindString(s.line)
		s.trackBlocks(strings.ToLower(word))
		s.keep(max(len(word), 1))
	}
}

func (s *Scanner) keepUnlessLeading(n int) {
	if s.statement.Len() == 0 {
		s.line = s.line[n:]
		return
	}
	s.keep(n)
}

func (s *Scanner) trackBlocks(word string) {
	if word != "" && len(s.words) < len("create or replace procedure ") {
		s.words += word + " "
	}
	if s.parenDepth > 0 || !routineHead.MatchString(s.words) {
		return
	}
	switch {
	case word == "begin", word == "case" && s.blockDepth > 0:
		s.blockDepth++
	case word == "end" && s.blockDepth > 0:
		s.blockDepth--
	}
}

func (s *Scanner) openQuote(length int, closing string, escapes bool) {
	s.closingQuote, s.quoteEscapes = closing, escapes
	s.keep(length)
}

func (s *Scanner) scanQuoted() {
	switch {
	case s.quoteEscapes && (s.at(`\`) || s.at("''")):
		s.keep(2)
	case s.at(s.closingQuote):
		s.keep(len(s.closingQuote))
		s.closingQuote = ""
	default:
		s.keep(1)
	}
}

func (s *Scanner) scanComment() {
	switch {
	case s.at("/*"):
		s.commentDepth++
		s.keep(2)
	case s.at("*/"):
		s.commentDepth--
		s.keep(2)
	default:
		s.keep(1)
	}
}
