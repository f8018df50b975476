package psql

import (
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

// item is a complete statement, or a backslash command with its arguments.
type item struct {
	text      string
	isCommand bool
	args      []string
}

// scanner splits a script into items, line by line as psql does: COPY data
// starts on the line after its statement, whatever else that line holds.
type scanner struct {
	unread           string // the lines after the current one
	line             string // what is left of the current line
	lineNumber       int
	variables        map[string]string
	backslashEscapes bool // in plain string constants

	statement    strings.Builder
	words        string // the statement's first few words
	closingQuote string // set inside a string or quoted name
	quoteEscapes bool
	commentDepth int
	parenDepth   int
	blockDepth   int
}

func newScanner(script string, variables map[string]string) *scanner {
	return &scanner{unread: strings.TrimPrefix(script, "\ufeff"), variables: variables}
}

func (s *scanner) next() (item, bool) {
	for {
		switch {
		case s.line == "":
			if s.unread == "" {
				text := s.takeStatement()
				return item{text: text}, text != ""
			}
			s.readLine()
			if s.statement.Len() > 0 && (s.line != "" || s.closingQuote != "" || s.commentDepth > 0) && !s.atCommand() {
				s.statement.WriteByte('\n')
			}
		case s.closingQuote != "":
			s.scanQuoted()
		case s.commentDepth > 0:
			s.scanComment()
		case s.atCommand():
			return s.scanCommand(), true
		case s.line[0] == ';' && s.parenDepth == 0 && s.blockDepth == 0:
			s.keep(1)
			return item{text: s.takeStatement()}, true
		default:
			s.scanToken()
		}
	}
}

func (s *scanner) readLine() {
	s.line, s.unread, _ = strings.Cut(s.unread, "\n")
	s.lineNumber++
}

// takeStatement returns the text gathered so far and starts a new statement.
func (s *scanner) takeStatement() string {
	text := s.statement.String()
	s.statement.Reset()
	s.words, s.parenDepth, s.blockDepth = "", 0, 0
	return text
}

// copyData returns the lines up to and including the end marker.
func (s *scanner) copyData() []byte {
	var data []byte
	for line := range strings.Lines(s.unread) {
		data = append(data, line...)
		s.lineNumber++
		if line == "\\.\n" || line == "\\.\r\n" {
			break
		}
	}
	s.unread = s.unread[len(data):]
	return data
}

func (s *scanner) at(prefix string) bool { return strings.HasPrefix(s.line, prefix) }

func (s *scanner) atCommand() bool {
	return s.closingQuote == "" && s.commentDepth == 0 && s.at(`\`) && !s.at(`\;`) && !s.at(`\:`)
}

// keep moves up to n bytes from the line to the statement.
func (s *scanner) keep(n int) {
	n = min(n, len(s.line))
	s.statement.WriteString(s.line[:n])
	s.line = s.line[n:]
}

func (s *scanner) scanToken() {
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
		s.openQuote(1, string(c), c == '\'' && s.backslashEscapes)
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

func (s *scanner) keepUnlessLeading(n int) {
	if s.statement.Len() == 0 {
		s.line = s.line[n:]
		return
	}
	s.keep(n)
}

func (s *scanner) trackBlocks(word string) {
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

func (s *scanner) openQuote(length int, closing string, escapes bool) {
	s.closingQuote, s.quoteEscapes = closing, escapes
	s.keep(length)
}

func (s *scanner) scanQuoted() {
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

func (s *scanner) scanComment() {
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

// scanVariable reads :name, :'name' or :"name" and returns its replacement.
// A colon that starts no variable's name stands for itself.
func (s *scanner) scanVariable() string {
	token := variableToken.FindString(s.line)
	value, ok := s.variables[strings.Trim(token, `:'"`)]
	if !ok {
		s.line = s.line[1:]
		return ":"
	}
	s.line = s.line[len(token):]
	quote := token[1:2]
	if quote != "'" && quote != `"` {
		return value
	}
	return quote + strings.ReplaceAll(value, quote, quote+quote) + quote
}

// scanCommand reads a backslash command, which ends at the next backslash
// outside quotes or with its line.
func (s *scanner) scanCommand() item {
	end := 1 + strings.IndexAny(s.line[1:]+" ", blanks+`\`)
	command := item{text: s.line[:end], isCommand: true}
	s.line = s.line[end:]
	for {
		if s.line = strings.TrimLeft(s.line, blanks); s.line == "" || s.at(`\`) {
			s.line = strings.TrimPrefix(s.line, `\\`)
			return command
		}
		command.args = append(command.args, s.scanArgument())
	}
}

var argumentEscapes = map[byte]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f'}

func (s *scanner) scanArgument() string {
	var argument []byte
	for quoted := false; s.line != ""; {
		c, length := s.line[0], 1
		switch {
		case quoted && (s.at("''") || c == '\\' && len(s.line) > 1):
			c, length = s.line[1], 2
			if control, ok := argumentEscapes[c]; ok {
				c = control
			}
		case c == '\'':
			quoted, s.line = !quoted, s.line[1:]
			continue
		case !quoted && c == ':':
			argument = append(argument, s.scanVariable()...)
			continue
		case !quoted && strings.IndexByte(blanks+`\`, c) >= 0:
			return string(argument)
		}
		argument, s.line = append(argument, c), s.line[length:]
	}
	return string(argument)
}
