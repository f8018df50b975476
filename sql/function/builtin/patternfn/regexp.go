package patternfn

import (
	"bytes"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/function/builtin/textfn"
	"pimento/sql/pgerror"
	"pimento/sql/regex"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// parameter is an argument that follows the text and the pattern.
type parameter uint8

const (
	start parameter = iota
	occurrence
	endOption
	subexpression
	flags
	replacement
	escape
)

// integerParameters gives each its name in messages and its least value, which is its default.
var integerParameters = [...]struct {
	name  string
	least int
}{start: {"start", 1}, occurrence: {"n", 1}, endOption: {"endoption", 0}, subexpression: {"subexpr", 0}}

func init() {
	for _, t := range stringTypes {
		for _, op := range []struct {
			suffix, symbol, flags string
			negated               bool
		}{{"regexeq", "~", "", false}, {"regexne", "!~", "", true}, {"icregexeq", "~*", "i", false}, {"icregexne", "!~*", "i", true}} {
			function.Register(function.Strict(t.Name+op.suffix, function.Immutable, function.Args(t, types.Text), types.Bool,
				matchOperator([]byte(op.flags), op.negated)).As(op.symbol))
		}
	}
	declareRegexp("regexp_like", types.Bool, (*search).pushMatches, 0, flags)
	declareRegexp("regexp_count", types.Int4, (*search).pushCount, 0, start, flags)
	declareRegexp("regexp_instr", types.Int4, (*search).pushPosition, 0, start, occurrence, endOption, flags, subexpression)
	declareRegexp("regexp_substr", types.Text, (*search).pushSubstring, 0, start, occurrence, flags, subexpression)
	declareRegexp("regexp_replace", types.Text, (*search).pushReplaced, 1, replacement, start, occurrence, flags)
	declareRegexp("regexp_replace", types.Text, (*search).pushReplaced, 2, replacement, flags)
	declareRegexp("substring", types.Text, (*search).pushFirstGroup, 0, escape)
}

// maxKeptPatterns is how many compiled patterns a call keeps, for patterns that come from a column.
const maxKeptPatterns = 32

// search is a call's state: its compiled patterns, and the arguments of the current row.
type search struct {
	*function.Call
	kept        map[string]*regex.Regex
	key, buffer []byte
	items       vector.Vector

	regex    *regex.Regex
	integers [len(integerParameters)]int
	strings  [escape + 1][]byte
	given    [escape + 1]bool
	text     []byte
}

func matchOperator(letters []byte, negated bool) function.Kernel {
	return function.PerRow(func(c *function.Call, row int) (bool, error) {
		s := function.State[search](c)
		if s.regex == nil || !c.Args[1].IsConstant() || row == 0 {
			s.strings[flags] = letters
			if err := s.compile(c.Args[1].Bytes(row)); err != nil {
				return false, err
			}
		}
		matched, err := s.regex.Matches(c.Env.Context, c.Args[0].Bytes(row))
		return matched != negated, err
	})
}

// declareRegexp registers a function with each prefix of its parameters that has the required ones.
func declareRegexp(name string, result *types.Type, push func(*search) error, required int, parameters ...parameter) {
	kernel := function.EachRow(func(c *function.Call, row int) error {
		s := function.State[search](c)
		if err := s.read(c, row, name, parameters[:len(c.Args)-2]); err != nil {
			return err
		}
		return push(s)
	})
	for count := required; count <= len(parameters); count++ {
		args := function.Args(types.Text, types.Text)
		for _, p := range parameters[:count] {
			if p < flags {
				args = append(args, types.Int4)
			} else {
				args = append(args, types.Text)
			}
		}
		function.Register(function.Strict(name, function.Immutable, args, result, kernel))
	}
}

func (s *search) read(c *function.Call, row int, name string, parameters []parameter) error {
	s.Call, s.text = c, c.Args[0].Bytes(row)
	for p, rule := range integerParameters {
		s.integers[p] = rule.least
	}
	replacing := name == "regexp_replace"
	for i, p := range parameters {
		if s.given[p] = true; p >= flags {
			s.strings[p] = c.Args[i+2].Bytes(row)
			continue
		}
		value, rule := int(function.Arg[int32](c, i+2, row)), integerParameters[p]
		everyOccurrence := replacing && p == occurrence && value == 0
		if value < rule.least && !everyOccurrence || p == endOption && value > 1 {
			return pgerror.New(pgerror.InvalidParameterValue, `invalid value for parameter "%s": %d`, rule.name, value)
		}
		s.integers[p] = value
	}
	if s.isGlobal() {
		if !replacing {
			return errGlobal(name)
		}
		if !s.given[occurrence] {
			s.integers[occurrence] = 0
		}
	}
	return s.compile(c.Args[1].Bytes(row))
}

func (s *search) compile(pattern []byte) (err error) {
	s.key = append(append(s.key[:0], s.strings[flags]...), s.strings[escape]...)
	s.key = append(append(s.key, 0), pattern...)
	if s.regex = s.kept[string(s.key)]; s.regex != nil {
		return nil
	}
	var options regex.Options
	for _, letter := range string(s.strings[flags]) {
		if letter != 'g' && !options.Set(letter) {
			return pgerror.New(pgerror.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
		}
	}
	source := string(pattern)
	if s.given[escape] {
		if source, err = similarToRegex(source, string(s.strings[escape])); err != nil {
			return err
		}
	}
	if s.regex, err = regex.Compile(source, options); err != nil {
		return err
	}
	if s.kept == nil || len(s.kept) == maxKeptPatterns {
		s.kept = map[string]*regex.Regex{}
	}
	s.kept[string(s.key)] = s.regex
	return nil
}

// each visits the matches from the start parameter on, numbered from 1, until visit returns false.
func (s *search) each(visit func(n int, match []int) bool) error {
	skipped := s.integers[start] - 1
	if skipped > 0 && skipped > types.CharCount(s.text) {
		return nil
	}
	groups := s.integers[subexpression] > 0 || bytes.IndexByte(s.strings[replacement], '\\') >= 0
	for n, from := 1, types.CharOffset(s.text, skipped); from <= len(s.text); n++ {
		match, err := s.regex.Find(s.Env.Context, s.text, from, groups)
		if match == nil || !visit(n, match) {
			return err
		}
		if from = match[1]; from == match[0] {
			_, size := utf8.DecodeRune(s.text[from:])
			from += max(size, 1)
		}
	}
	return nil
}

// locate returns the bounds of the chosen group in the chosen match, or -1.
func (s *search) locate() (from, to int, err error) {
	from, group := -1, s.integers[subexpression]
	if s.regex.Groups == 0 && group == 1 {
		group = 0
	}
	err = s.each(func(n int, match []int) bool {
		if n == s.integers[occurrence] && group <= s.regex.Groups {
			from, to = match[2*group], match[2*group+1]
		}
		return n < s.integers[occurrence]
	})
	return from, to, err
}

func (s *search) pushMatches() error {
	matched, err := s.regex.Matches(s.Env.Context, s.text)
	vector.Push(s.Out, matched)
	return err
}

func (s *search) pushCount() error {
	var count int32
	err := s.each(func(int, []int) bool { count++; return true })
	vector.Push(s.Out, count)
	return err
}

func (s *search) pushPosition() error {
	var position int32
	from, to, err := s.locate()
	if from >= 0 {
		position = int32(types.CharCount(s.text[:[...]int{from, to}[s.integers[endOption]]]) + 1)
	}
	vector.Push(s.Out, position)
	return err
}

func (s *search) pushSubstring() error {
	from, to, err := s.locate()
	if from < 0 {
		s.Out.PushNull()
	} else {
		s.Out.PushBytes(s.text[from:to])
	}
	return err
}

func (s *search) pushFirstGroup() error {
	s.integers[subexpression] = 1
	return s.pushSubstring()
}

func (s *search) pushReplaced() error {
	out, copied, only := s.buffer[:0], 0, s.integers[occurrence]
	err := s.each(func(n int, match []int) bool {
		if only == 0 || n == only {
			out, copied = s.appendReplacement(append(out, s.text[copied:match[0]]...), match), match[1]
		}
		return n != only && len(out) <= types.MaxValueBytes
	})
	s.buffer = append(out, s.text[copied:]...)
	if err == nil {
		err = textfn.CheckSize(len(s.buffer))
	}
	if err == nil {
		s.Out.PushBytes(s.buffer)
	}
	return err
}

// appendReplacement expands \1 to \9, \& and \\.
func (s *search) appendReplacement(dst []byte, match []int) []byte {
	template := s.strings[replacement]
	for i := 0; i < len(template); i++ {
		group := -1
		if template[i] == '\\' && i+1 < len(template) {
			if group = bytes.IndexByte([]byte("&123456789"), template[i+1]); group >= 0 || template[i+1] == '\\' {
				i++
			}
		}
		if group < 0 {
			dst = append(dst, template[i])
		} else if group <= s.regex.Groups && match[2*group] >= 0 {
			dst = append(dst, s.text[match[2*group]:match[2*group+1]]...)
		}
	}
	return dst
}
