package patternfn

import (
	"bytes"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/function/builtin/textfn"
	"pimento/sql/pgerror"
	"pimento/sql/substring"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// stringTypes have pattern operators of their own. Those of char(n) see its padding.
var stringTypes = function.Args(types.Text, types.Name, types.Bpchar)

func init() {
	declare := func(t, pattern *types.Type, suffix, symbol string, op likeOperator) *function.Def {
		d := function.Strict(t.Name+suffix, function.Immutable, function.Args(t, pattern), types.Bool, op.run).As(symbol)
		function.Register(d)
		return d
	}
	for _, t := range append(function.Args(types.Bytea), stringTypes...) {
		pattern := types.Bytea
		if t != types.Bytea {
			pattern = types.Text
			declare(t, pattern, "iclike", "~~*", likeOperator{folded: true})
			declare(t, pattern, "icnlike", "!~~*", likeOperator{folded: true, negated: true})
		}
		like := declare(t, pattern, "like", "~~", likeOperator{})
		notLike := declare(t, pattern, "nlike", "!~~", likeOperator{negated: true})
		if t != types.Bpchar {
			function.Register(like.Alias("like"), notLike.Alias("notlike"))
		}
	}
	function.Register(
		function.Pure2("like_escape", types.Text, types.Text, types.Text, func(pattern, escape []byte) ([]byte, error) {
			return likeEscape(pattern, escape, utf8.RuneCount(escape))
		}),
		function.Pure2("like_escape", types.Bytea, types.Bytea, types.Bytea, func(pattern, escape []byte) ([]byte, error) {
			return likeEscape(pattern, escape, len(escape))
		}),
	)
}

type likeOperator struct{ folded, negated bool }

type likeState struct {
	source, folded, clue []byte
	pattern              *likePattern
}

func (op likeOperator) compile(c *function.Call, s *likeState, row int) {
	source := c.Args[1].Bytes(row)
	if s.pattern != nil && bytes.Equal(source, s.source) {
		return
	}
	s.source = append(s.source[:0], source...)
	if op.folded {
		source = textfn.AppendLower(nil, source)
	}
	s.pattern = compileLike(source, c.ArgTypes[0] == types.Bytea, c.CheckCancelled)
	if op.folded {
		s.clue = s.pattern.foldedClue()
	}
}

func (op likeOperator) run(c *function.Call) error {
	s, texts := function.State[likeState](c), c.Args[0]
	views, mask := vector.Values[vector.View](texts), texts.Mask()
	out := vector.Alloc[bool](c.Out, vector.Bool, c.Rows)
	// Under a constant pattern, a view's first four bytes rule out most rows without a look at the text.
	var prefix, prefixMask uint32
	constant := c.Args[1].IsConstant()
	if constant {
		op.compile(c, s, 0)
		if literal := s.pattern.segments[0].literal; !op.folded {
			prefix = vector.MakeView(literal, 0, 0).Prefix
			prefixMask = vector.MakeView([]byte{0xFF, 0xFF, 0xFF, 0xFF}[:min(len(literal), 4)], 0, 0).Prefix
		}
	}
	for row := range out {
		view := &views[row&mask]
		if view.Prefix&prefixMask != prefix {
			out[row] = op.negated
			continue
		}
		if !constant {
			op.compile(c, s, row)
		}
		text := view.Bytes(texts.Buffers)
		if op.folded && !substring.MayContainFolded(text, s.clue) {
			out[row] = op.negated
			continue
		} else if op.folded {
			s.folded = textfn.AppendLower(s.folded[:0], text)
			text = s.folded
		}
		matched := s.pattern.matches(text)
		if s.pattern.err != nil {
			return s.pattern.err
		}
		if matched && s.pattern.dangling {
			return pgerror.New(pgerror.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
		}
		out[row] = matched != op.negated
	}
	return nil
}

func errEscapeString() error {
	return pgerror.New(pgerror.InvalidEscapeSequence, "invalid escape string").
		WithHint("Escape string must be empty or one character.")
}

// likeEscape rewrites a pattern so that its escape character is the backslash.
func likeEscape(pattern, escape []byte, escapeLength int) ([]byte, error) {
	if escapeLength > 1 {
		return nil, errEscapeString()
	}
	var out []byte
	for escaped := false; len(pattern) > 0; {
		if !escaped && len(escape) > 0 && bytes.HasPrefix(pattern, escape) {
			out, pattern, escaped = append(out, '\\'), pattern[len(escape):], true
			continue
		}
		if pattern[0] == '\\' && !escaped {
			out = append(out, '\\')
		}
		out, pattern, escaped = append(out, pattern[0]), pattern[1:], false
	}
	return out, nil
}
