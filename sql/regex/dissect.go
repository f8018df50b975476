package regex

import (
	"fmt"
	"slices"
	"strings"
)

// preference is which of its possible matches a part of a pattern wants.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

// shape is how a fragment's match is divided among its parts.
type shape uint8

const (
	plain     shape = iota // not at all
	capturing              // its one part is a group
	sequence
	choice
	iteration // its one part, zero to high times
)

// fragment is a translated part of a pattern.
type fragment struct {
	syntax     string
	preference preference
	// anchor is set on a constraint, which takes no quantifier.
	anchor bool
	// mixed is set if both preferences occur within it, and captures if a group does.
	mixed, captures bool

	shape       shape
	parts       []*fragment
	group, high int
	// matcher is compiled once a match is dissected.
	matcher *matcher
}

// compose returns a fragment that has its own preference, or else the first among its parts.
func compose(shape shape, syntax string, own preference, parts ...*fragment) *fragment {
	f := &fragment{syntax: syntax, preference: own, shape: shape, parts: parts}
	for _, part := range parts {
		if f.preference == indifferent {
			f.preference = part.preference
		}
		f.mixed = f.mixed || part.mixed || f.preference|part.preference == longest|shortest
		f.captures = f.captures || part.captures
	}
	return f
}

func join(shape shape, separator string, own preference, parts []*fragment) *fragment {
	syntaxes := make([]string, len(parts))
	for i, part := range parts {
		syntaxes[i] = part.syntax
	}
	return compose(shape, "(?:"+strings.Join(syntaxes, separator)+")", own, parts...)
}

// concatenate joins pieces. Neighbours without groups that agree in preference act as one.
func concatenate(pieces []*fragment) *fragment {
	var parts []*fragment
	for len(pieces) > 0 {
		n, wants := 0, indifferent
		for ; n < len(pieces) && !pieces[n].captures && !pieces[n].mixed && wants|pieces[n].preference != longest|shortest; n++ {
			wants |= pieces[n].preference
		}
		if n > 0 {
			parts = append(parts, join(plain, "", indifferent, pieces[:n]))
		}
		if pieces = pieces[n:]; len(pieces) > 0 {
			parts, pieces = append(parts, pieces[0]), pieces[1:]
		}
	}
	return join(sequence, "", indifferent, parts)
}

// isFlat reports whether f is a row of parts that all want their longest, of which each is a group or has none.
// Of two ways to divide a match, the one whose groups' bounds come later, from the left, then wins.
func (f *fragment) isFlat() bool {
	switch {
	case f.mixed || f.preference == shortest:
		return false
	case !f.captures:
		return true
	case f.shape == capturing:
		return !f.parts[0].captures
	case f.shape == choice && len(f.parts) == 1:
		return f.parts[0].isFlat()
	}
	return f.shape == sequence && !slices.ContainsFunc(f.parts, func(part *fragment) bool {
		return part.captures && (part.shape != capturing || !part.isFlat())
	})
}

// repeat quantifies atom. Its groups hold what they matched the last time.
func repeat(atom *fragment, low, high int, own preference) *fragment {
	quantify := func(low, high int) string {
		limit, lazy := "", ""
		if high >= 0 {
			limit = fmt.Sprint(high)
		}
		if own == shortest {
			lazy = "?"
		}
		return fmt.Sprintf("(?:%s){%d,%s}%s", atom.syntax, low, limit, lazy)
	}
	switch {
	case high == 0:
		return &fragment{}
	case low == 0:
		f := compose(iteration, quantify(low, high), own, atom)
		f.high = high
		return f
	}
	earlier := compose(plain, quantify(low-1, high-1), own, atom)
	return compose(sequence, quantify(low, high), own, earlier, atom)
}

// ends returns where f's matches from begin end, up to limit, in order of preference.
func (r *Regex) ends(f *fragment, begin, limit int) (ends []int) {
	whole := r.matcher
	if f.matcher == nil && whole.err == nil {
		f.matcher, whole.err = r.translator.compile(f)
	}
	if whole.err != nil {
		return nil
	}
	f.matcher.begin(whole.ctx, whole.text, begin)
	f.matcher.run(begin, limit, func(end int) bool { ends = append(ends, end); return false }, anyMatch)
	whole.err = f.matcher.err
	if slices.Sort(ends); f.preference != shortest {
		slices.Reverse(ends)
	}
	return slices.Compact(ends)
}

func (r *Regex) spans(f *fragment, begin, end int) bool {
	return slices.Contains(r.ends(f, begin, end), end)
}

// dissect records the groups of f, which matches from begin up to end, by
// PostgreSQL's rule: each part, from the left, takes the share that it prefers.
func (r *Regex) dissect(f *fragment, begin, end int, match []int) {
	if !f.captures {
		return
	}
	switch f.shape {
	case capturing:
		match[2*f.group], match[2*f.group+1] = begin, end
		r.dissect(f.parts[0], begin, end, match)
	case choice:
		if i := slices.IndexFunc(f.parts, func(part *fragment) bool { return r.spans(part, begin, end) }); i >= 0 {
			r.dissect(f.parts[i], begin, end, match)
		}
	case iteration:
		if last, ok := r.lastIteration(f, begin, end); ok {
			r.dissect(f.parts[0], last, end, match)
		}
	case sequence:
		if len(f.parts) == 1 {
			r.dissect(f.parts[0], begin, end, match)
			return
		}
		if len(f.parts) > 2 {
			f.parts = []*fragment{f.parts[0], join(sequence, "", indifferent, f.parts[1:])}
		}
		for _, middle := range r.ends(f.parts[0], begin, end) {
			if r.spans(f.parts[1], middle, end) {
				r.dissect(f.parts[0], begin, middle, match)
				r.dissect(f.parts[1], middle, end, match)
				return
			}
		}
	}
}

// lastIteration returns where the last repetition begins, if there is one. Only a sole repetition may be empty.
func (r *Regex) lastIteration(f *fragment, begin, end int) (last int, ok bool) {
	atom := f.parts[0]
	if begin == end {
		return begin, atom.preference != shortest && r.spans(atom, begin, end)
	}
	type step struct{ from, to, left int }
	tried := map[[2]int]bool{}
	for pending := []step{{begin, begin, f.high}}; len(pending) > 0; {
		s := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; s.to == end {
			return s.from, true
		}
		if key := [2]int{s.to, s.left}; s.left != 0 && !tried[key] {
			tried[key] = true
			for _, next := range slices.Backward(r.ends(atom, s.to, end)) {
				if next > s.to {
					pending = append(pending, step{s.to, next, max(s.left-1, unbounded)})
				}
			}
		}
	}
	return 0, false
}
