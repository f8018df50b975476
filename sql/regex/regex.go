package regex

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"regexp/syntax"
	"strconv"

	"pimento/sql/pgerror"
	"pimento/sql/substring"
)

// Options are the flags that shape a pattern.
type Options struct {
	foldCase, expanded, literal bool
	// linesStop keeps . and [^x] off newlines; linesAnchor lets ^ and $ match at them.
	linesStop, linesAnchor bool
	// dialect is 'b' or 'e' for POSIX's basic or extended syntax.
	dialect rune
}

// Set applies one of PostgreSQL's option letters, and reports whether it is one.
func (o *Options) Set(letter rune) bool {
	switch letter {
	case 'c', 'i':
		o.foldCase = letter == 'i'
	case 't', 'x':
		o.expanded = letter == 'x'
	case 'm', 'n', 'p', 's', 'w':
		o.linesStop, o.linesAnchor = letter != 's' && letter != 'w', letter != 's' && letter != 'p'
	case 'q':
		o.literal = true
	case 'b', 'e':
		o.dialect = letter
	default:
		return false
	}
	return true
}

// Regex is a compiled pattern. It is not safe for concurrent use.
type Regex struct {
	// Groups is the number of capturing groups.
	Groups int
	// plain is set if Go's regexp can tell whether a text matches.
	plain   *regexp.Regexp
	matcher *matcher
	// automaton, unless it is nil, stands in for plain.
	automaton *automaton
	bytesSeen int
	// candidates is set if the pattern has a back reference.
	candidates *matcher
	// The rest is for dissection.
	whole      *fragment
	translator *translator
}

func errInvalid(reason string) error {
	return pgerror.New(pgerror.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

func errTooComplex() error { return errInvalid("regular expression is too complex") }

// maxPatternBytes bounds the memory of compiling, which is some hundred times a pattern's length.
const maxPatternBytes = 1 << 20

// Compile translates a pattern.
func Compile(pattern string, options Options) (*Regex, error) {
	if len(pattern) > maxPatternBytes {
		return nil, errInvalid("regular expression is longer than 1 MiB")
	}
	t := &translator{rest: pattern, Options: options}
	whole := t.translate()
	if t.err != nil {
		return nil, t.err
	}
	m, err := t.compile(whole)
	if err != nil {
		return nil, err
	}
	m.isFlat = whole.isFlat() && !t.repeatsGroup
	r := &Regex{Groups: len(t.closed), matcher: m, whole: whole, translator: t}
	if m.refersBack {
		r.candidates = t.candidateMatcher(whole)
	}
	if len(t.constraints) == 0 {
		if r.plain, err = regexp.Compile(t.flags() + whole.syntax); err != nil {
			return nil, errTooComplex()
		}
	}
	return r, nil
}

func (t *translator) compile(f *fragment) (*matcher, error) {
	tree, err := syntax.Parse(t.flags()+f.syntax, syntax.Perl)
	if err != nil {
		return nil, errTooComplex()
	}
	m := &matcher{shortest: f.preference == shortest, foldCase: t.foldCase, captures: make([]int, 2*len(t.closed)+2)}
	for _, name := range tree.CapNames() {
		var c capture
		if name != "" {
			number, _ := strconv.Atoi(name[1:])
			if c.group = number; name[0] == constraintTag {
				c.constraint = t.constraints[number]
				m.refersBack = m.refersBack || c.constraint.kind == backReference
			}
		}
		m.roles = append(m.roles, c)
	}
	if m.program, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, errTooComplex()
	}
	prefix, _ := m.program.Prefix()
	if len(t.constraints) == 0 {
		m.clue = longestLiteral(tree)
		m.prefix, m.isAnchored = []byte(prefix), m.program.StartCond()&syntax.EmptyBeginText != 0
	}
	return m, nil
}

// longestLiteral returns a string that every match contains.
func longestLiteral(tree *syntax.Regexp) (longest []byte) {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 {
			return []byte(string(tree.Rune))
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if literal := longestLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// Matches reports whether the pattern matches anywhere in text.
func (r *Regex) Matches(ctx context.Context, text []byte) (matched bool, _ error) {
	if m := r.matcher; (len(m.clue) > len(m.prefix) || !m.isAnchored) && substring.Index(text, m.clue) < 0 {
		return false, nil
	}
	if r.bytesSeen < warmBytes && r.plain != nil {
		if r.bytesSeen += 1 + len(text); r.bytesSeen >= warmBytes {
			r.automaton = newAutomaton(r.matcher.program)
		}
	}
	if r.automaton != nil {
		if matched, isSure := r.automaton.matches(text); isSure {
			return matched, nil
		}
		r.automaton = nil
	}
	switch {
	case r.plain == nil:
		match, err := r.find(ctx, text, 0, anyMatch)
		return match != nil, err
	case len(text)*len(r.matcher.program.Inst) <= maxUncheckedSteps:
		matched = r.plain.Match(text)
	default:
		matched = r.plain.MatchReader(cancellableText{bytes.NewReader(text), ctx})
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return matched, nil
}

// maxUncheckedSteps bounds a match that cannot be cancelled to about a second.
const maxUncheckedSteps = 1 << 27

// cancellableText ends early if its context does.
type cancellableText struct {
	text *bytes.Reader
	ctx  context.Context
}

func (t cancellableText) ReadRune() (r rune, size int, err error) {
	if t.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	return t.text.ReadRune()
}

// Find returns the first match that starts at or after a byte offset, or nil.
// It lies from match[0] up to match[1]. With groups, group g lies from match[2g]
// up to match[2g+1], which are -1 if it took no part. The slice is valid until
// the next call.
func (r *Regex) Find(ctx context.Context, text []byte, from int, groups bool) (match []int, err error) {
	m := r.matcher
	if !groups || r.Groups == 0 || m.refersBack {
		return r.find(ctx, text, from, bestMatch)
	}
	match, err = m.find(ctx, text, from, everyPath)
	if match == nil || !m.ambiguous && !r.translator.repeatsGroup {
		return match, err
	}
	for i := 2; i < len(match); i++ {
		match[i] = -1
	}
	if r.dissect(r.whole, match[0], match[1], match); m.err != nil {
		return nil, m.err
	}
	return match, nil
}
