package regex

import (
	"context"
	"regexp/syntax"
	"strconv"
	"unicode/utf8"
)

// maxLoosened bounds the length of a pattern times its constraints, which is how much loosening can make of it.
const maxLoosened = 1 << 20

// find is the matcher's, but for one thing. With a back reference PostgreSQL
// tries candidates: matches of the pattern with each reference loosened to its
// group's pattern. It gives up once a candidate that ends before the last
// character has failed, and so misses an empty match at the end of the text.
func (r *Regex) find(ctx context.Context, text []byte, from int, goal goal) ([]int, error) {
	match, err := r.matcher.find(ctx, text, from, goal)
	if match == nil || r.candidates == nil || match[0] < len(text) {
		return match, err
	}
	for from < len(text) {
		end, err := r.candidates.earliestEnd(ctx, text, from)
		if err != nil || end == len(text) {
			return match, err
		}
		_, size := utf8.DecodeRune(text[end:])
		if from = end + size; from == len(text) {
			return nil, nil
		}
	}
	return match, nil
}

// earliestEnd returns the first place where a match from a position on ends, or else the end of the text.
func (m *matcher) earliestEnd(ctx context.Context, text []byte, from int) (end int, _ error) {
	m.begin(ctx, text, from)
	end = len(text)
	for start := from; start < end && m.err == nil; start++ {
		if utf8.RuneStart(text[start]) && m.run(start, end, func(int) bool { return true }, bestMatch) {
			end = m.best[1]
		}
	}
	return end, m.err
}

// candidateMatcher returns nil if the loosened pattern is too large.
func (t *translator) candidateMatcher(whole *fragment) *matcher {
	tree, err := syntax.Parse(t.flags()+whole.syntax, syntax.Perl)
	if err != nil || len(whole.syntax)*len(t.constraints) > maxLoosened {
		return nil
	}
	m, _ := t.compile(&fragment{syntax: "(?-ims)" + t.loosen(tree, map[int]*syntax.Regexp{}, false).String(), preference: shortest})
	return m
}

// loosen replaces back references with copies of their groups, which leave out constraints.
func (t *translator) loosen(re *syntax.Regexp, groups map[int]*syntax.Regexp, copying bool) *syntax.Regexp {
	empty := &syntax.Regexp{Op: syntax.OpEmptyMatch}
	switch re.Op {
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText:
		if copying {
			return empty
		}
	case syntax.OpCapture:
		number, _ := strconv.Atoi(re.Name[1:])
		if re.Name[0] == groupTag {
			groups[number] = re.Sub[0]
			return t.loosen(re.Sub[0], groups, copying)
		} else if copying {
			return empty
		} else if c := t.constraints[number]; c.kind == backReference && groups[c.group] != nil {
			return t.loosen(groups[c.group], groups, true)
		}
	}
	out := *re
	out.Sub = make([]*syntax.Regexp, len(re.Sub))
	for i, sub := range re.Sub {
		out.Sub[i] = t.loosen(sub, groups, copying)
	}
	return &out
}
