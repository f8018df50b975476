package patternfn

import (
	"bytes"

	"pimento/sql/function"
	"pimento/sql/function/builtin/textfn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	text := types.Text
	declareRegexp("regexp_match", text.Array, (*search).pushGroups, 0, flags)
	declareRegexp("regexp_split_to_array", text.Array, (*search).pushParts, 0, flags)
	for _, args := range [][]*types.Type{{text, text}, {text, text, text}} {
		function.Register(
			&function.Def{Name: "regexp_matches", Args: args, Result: text.Array, Strict: true, NewSeries: listing((*search).listMatches)},
			&function.Def{Name: "regexp_split_to_table", Args: args, Result: text, Strict: true, NewSeries: listing((*search).listParts)},
		)
	}
}

func errGlobal(name string) *pgerror.Error {
	err := pgerror.New(pgerror.InvalidParameterValue, `%s() does not support the "global" option`, name)
	if name == "regexp_match" {
		err.Hint = "Use the regexp_matches function instead."
	}
	return err
}

func (s *search) isGlobal() bool { return bytes.IndexByte(s.strings[flags], 'g') >= 0 }

// pushMatch pushes the array of a match's groups, or of the whole match if the pattern has none.
func (s *search) pushMatch(out *vector.Vector, match []int) {
	s.items.Reset(vector.Bytes)
	for group := min(s.regex.Groups, 1); group <= s.regex.Groups; group++ {
		if match[2*group] < 0 {
			s.items.PushNull()
		} else {
			s.items.PushBytes(s.text[match[2*group]:match[2*group+1]])
		}
	}
	s.buffer = types.AppendList(s.buffer[:0], &s.items, 0, s.items.Len())
	out.PushBytes(s.buffer)
}

func (s *search) pushGroups() error {
	match, err := s.regex.Find(s.Env.Context, s.text, 0, true)
	if match == nil {
		s.Out.PushNull()
	} else {
		s.pushMatch(s.Out, match)
	}
	return err
}

func (s *search) listMatches(out *vector.Vector) error {
	s.integers[subexpression] = 1 // asks for the groups
	size := 0
	err := s.each(func(_ int, match []int) bool {
		s.pushMatch(out, match)
		size += len(s.buffer)
		return s.isGlobal() && size <= types.MaxValueBytes
	})
	if err != nil {
		return err
	}
	return textfn.CheckSize(size)
}

// split pushes the text between matches. An empty match counts neither at the ends nor just after another.
func (s *search) split(out *vector.Vector) error {
	from, previous := 0, 0
	err := s.each(func(_ int, match []int) bool {
		if match[0] < len(s.text) && match[1] > previous {
			out.PushBytes(s.text[from:match[0]])
			from = match[1]
		}
		previous = match[1]
		return true
	})
	out.PushBytes(s.text[from:])
	return err
}

func (s *search) listParts(out *vector.Vector) error {
	if s.isGlobal() {
		return errGlobal("regexp_split_to_table")
	}
	return s.split(out)
}

func (s *search) pushParts() error {
	s.items.Reset(vector.Bytes)
	err := s.split(&s.items)
	s.buffer = types.AppendList(s.buffer[:0], &s.items, 0, s.items.Len())
	s.Out.PushBytes(s.buffer)
	return err
}

// listed is the state of a set-returning call, whose rows are all found at the start.
type listed struct {
	search
	function.Rows
}

func listing(list func(*search, *vector.Vector) error) func(*function.Call, []vector.Value) (function.Series, error) {
	return func(c *function.Call, args []vector.Value) (function.Series, error) {
		s := function.State[listed](c)
		s.Call, s.text, s.integers[start] = c, args[0].Data, 1
		if len(args) > 2 {
			s.strings[flags] = args[2].Data
		}
		if err := s.compile(args[1].Data); err != nil {
			return nil, err
		}
		return &s.Rows, list(&s.search, s.Restart(vector.Bytes))
	}
}
