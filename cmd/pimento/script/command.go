package script

import "strings"

// scanVariable reads :name, :'name' or :"name" and returns its replacement.
// A colon that starts no variable's name stands for itself.
func (s *Scanner) scanVariable() string {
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
// outside quotes or with its line. The one argument of \copy is the rest of the line.
func (s *Scanner) scanCommand() Item {
	end := 1 + strings.IndexAny(s.line[1:]+" ", blanks+`\`)
	command := Item{Text: s.line[:end], IsCommand: true}
	if s.line = s.line[end:]; strings.EqualFold(command.Text, `\copy`) {
		command.Args, s.line = []string{s.line}, ""
	}
	for {
		if s.line = strings.TrimLeft(s.line, blanks); s.line == "" || s.at(`\`) {
			s.line = strings.TrimPrefix(s.line, `\\`)
			return command
		}
		command.Args = append(command.Args, s.scanArgument())
	}
}

var argumentEscapes = map[byte]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f'}

func (s *Scanner) scanArgument() string {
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
		case !quoted && c == '"': // a name keeps its quotes
			length = min(len(s.line), 2+strings.IndexByte(s.line[1:]+`"`, '"'))
			argument, s.line = append(argument, s.line[:length]...), s.line[length:]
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
