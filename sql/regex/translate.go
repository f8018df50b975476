package regex

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

const (
	maxRepeat  = 255
	maxNesting = 500
	unbounded  = -1
)

// A group and a constraint both become a named group: a tag and a number.
const (
	groupTag      = 'g'
	constraintTag = 'c'
)

// translator is a recursive descent parser. An error empties its input.
type translator struct {
	Options
	rest string
	err  error
	// closed tells, for each group so far, whether its end has been read.
	closed      []bool
	constraints []*constraint
	// depth counts the open parentheses, and looking those of lookaround.
	depth, looking int
	// loops counts the quantifiers without an upper bound.
	loops int
	// repeatsGroup is set if a group can match more than once.
	repeatsGroup bool
}

func (t *translator) fail(err error) *fragment {
	if t.err == nil {
		t.err = err
	}
	t.rest = ""
	return &fragment{}
}

func (t *translator) invalid(reason string) *fragment { return t.fail(errInvalid(reason)) }

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) atDigit() bool { return t.rest != "" && t.rest[0]-'0' <= 9 }

func (t *translator) flags() (flags string) {
	if t.foldCase {
		flags += "(?i)"
	}
	if t.linesAnchor {
		flags += "(?m)"
	}
	if !t.linesStop {
		flags += "(?s)"
	}
	return flags
}

var embeddedOptions = regexp.MustCompile(`^\(\?(\pL+)(\)?)`)

func (t *translator) translate() *fragment {
	if t.literal = t.literal || t.take("***="); !t.literal {
		t.take("***:")
		if parts := embeddedOptions.FindStringSubmatch(t.rest); parts != nil {
			if parts[2] == "" || strings.ContainsFunc(parts[1], func(letter rune) bool { return !t.Set(letter) }) {
				return t.invalid("invalid embedded option")
			}
			t.take(parts[0])
		}
	}
	switch {
	case t.literal:
		return &fragment{syntax: regexp.QuoteMeta(t.rest)}
	case t.dialect != 0:
		return t.fail(pgerror.Unsupported(`regular expression option "%c"`, t.dialect))
	}
	whole := t.alternatives()
	if t.rest != "" {
		return t.invalid("parentheses () not balanced")
	}
	return whole
}

// skipIgnored passes over comments, and white space in the expanded syntax.
func (t *translator) skipIgnored() {
	for {
		if t.expanded {
			t.rest = strings.TrimLeftFunc(t.rest, unicode.IsSpace)
		}
		switch {
		case t.expanded && t.take("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.take("(?#"):
			_, t.rest, _ = strings.Cut(t.rest, ")")
		default:
			return
		}
	}
}

func (t *translator) alternatives() *fragment {
	var branches, pieces []*fragment
	for t.skipIgnored(); t.rest != "" && t.rest[0] != ')'; t.skipIgnored() {
		if t.take("|") {
			branches, pieces = append(branches, concatenate(pieces)), nil
		} else {
			pieces = append(pieces, t.quantified(t.atom()))
		}
	}
	if branches == nil {
		return concatenate(pieces)
	}
	return join(choice, "|", longest, append(branches, concatenate(pieces)))
}

func (t *translator) atBound() bool {
	rest, ok := strings.CutPrefix(t.rest, "{")
	if t.expanded {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	}
	return ok && rest != "" && rest[0]-'0' <= 9
}

func (t *translator) quantified(atom *fragment) *fragment {
	t.skipIgnored()
	low, high, exact := 0, unbounded, false
	switch {
	case atom.anchor:
		return atom
	case t.take("*"):
	case t.take("+"):
		low = 1
	case t.take("?"):
		high = 1
	case t.atBound():
		low, high, exact = t.bound()
	default:
		return atom
	}
	wanted := longest
	if t.take("?") {
		wanted = shortest
	}
	if exact {
		wanted = indifferent
	}
	if high == unbounded {
		t.loops++
	}
	t.repeatsGroup = t.repeatsGroup || atom.captures && high != 1
	return repeat(atom, low, high, wanted)
}

func (t *translator) bound() (low, high int, exact bool) {
	t.take("{")
	t.skipIgnored()
	low, _ = t.number(10, maxRepeat)
	t.skipIgnored()
	if high, exact = low, !t.take(","); !exact {
		if t.skipIgnored(); t.atDigit() {
			high, _ = t.number(10, maxRepeat)
		} else {
			high = unbounded
		}
	}
	switch t.skipIgnored(); {
	case t.rest == "":
		t.invalid("braces {} not balanced")
	case !t.take("}") || max(low, high) > maxRepeat || high != unbounded && high < low:
		t.invalid("invalid repetition count(s)")
	}
	return low, high, exact
}

// number reads at most limit digits. Its value saturates above the last character.
func (t *translator) number(base, limit int) (value, digits int) {
	for ; digits < limit && t.rest != ""; digits++ {
		digit := strings.IndexRune("0123456789abcdef"[:base], unicode.ToLower(rune(t.rest[0])))
		if digit < 0 {
			break
		}
		value, t.rest = min(value*base+digit, utf8.MaxRune+1), t.rest[1:]
	}
	return value, digits
}

func (t *translator) atom() *fragment {
	switch {
	case t.take("[[:<:]]"):
		return t.constrain(&constraint{kind: wordStart})
	case t.take("[[:>:]]"):
		return t.constrain(&constraint{kind: wordEnd})
	case t.atBound():
		return t.invalid("quantifier operand invalid")
	}
	switch r := t.next(); r {
	case '*', '+', '?':
		return t.invalid("quantifier operand invalid")
	case '^', '$':
		return &fragment{syntax: string(r), anchor: true}
	case '.':
		return &fragment{syntax: "."}
	case '(':
		return t.parenthesized()
	case '[':
		return t.bracket()
	case '\\':
		return t.escape()
	default:
		return &fragment{syntax: character(r)}
	}
}

func (t *translator) constrain(c *constraint) *fragment {
	t.constraints = append(t.constraints, c)
	return &fragment{syntax: fmt.Sprintf("(?P<%c%d>)", constraintTag, len(t.constraints)-1), anchor: c.kind != backReference}
}

func (t *translator) parenthesized() *fragment {
	for opening, c := range map[string]constraint{
		"?=": {kind: lookahead}, "?!": {kind: lookahead, negated: true},
		"?<=": {kind: lookbehind}, "?<!": {kind: lookbehind, negated: true},
	} {
		if t.take(opening) {
			return t.lookaround(&c)
		}
	}
	if t.take("?:") || t.looking > 0 {
		return t.enclosed()
	}
	t.closed = append(t.closed, false)
	group := len(t.closed)
	inner := t.enclosed()
	t.closed[group-1] = true
	f := compose(capturing, fmt.Sprintf("(?P<%c%d>%s)", groupTag, group, inner.syntax), indifferent, inner)
	f.group, f.captures = group, true
	return f
}

func (t *translator) enclosed() *fragment {
	if t.depth++; t.depth > maxNesting {
		return t.fail(errTooComplex())
	}
	inner := t.alternatives()
	if t.depth--; !t.take(")") {
		return t.invalid("parentheses () not balanced")
	}
	return inner
}

func (t *translator) lookaround(c *constraint) *fragment {
	loops := t.loops
	t.looking++
	inner := t.enclosed()
	t.looking--
	var err error
	if c.inner, err = t.compile(inner); err != nil {
		return t.fail(err)
	}
	c.bounded = t.loops == loops
	return t.constrain(c)
}

func (t *translator) escape() *fragment {
	if class, ok := t.classEscape(); ok {
		return &fragment{syntax: "[" + class + "]"}
	}
	switch {
	case t.take("A"):
		return &fragment{syntax: `\A`, anchor: true}
	case t.take("Z"):
		return &fragment{syntax: `\z`, anchor: true}
	case t.take("m"):
		return t.constrain(&constraint{kind: wordStart})
	case t.take("M"):
		return t.constrain(&constraint{kind: wordEnd})
	case t.take("y"):
		return t.constrain(&constraint{kind: wordEdge})
	case t.take("Y"):
		return t.constrain(&constraint{kind: wordEdge, negated: true})
	}
	group, ok := t.groupNumber()
	switch {
	case !ok:
		return &fragment{syntax: character(t.characterEscape())}
	case group > len(t.closed) || !t.closed[group-1] || t.looking > 0:
		return t.invalid("invalid backreference number")
	}
	return t.constrain(&constraint{kind: backReference, group: group})
}

// groupNumber reads the digits of a back reference, unless they are an octal character.
func (t *translator) groupNumber() (group int, ok bool) {
	if start := t.rest; t.atDigit() && start[0] != '0' {
		if group, digits := t.number(10, maxRepeat); digits == 1 || group <= len(t.closed) {
			return group, true
		}
		t.rest = start
	}
	return 0, false
}

// characterEscape reads what follows a backslash as one character.
func (t *translator) characterEscape() rune {
	value, valid := 0, t.rest != ""
	hexadecimal := func(fewest, most int) {
		var digits int
		value, digits = t.number(16, most)
		valid = digits >= fewest
	}
	if start := t.rest; t.atDigit() {
		var digits int
		if value, digits = t.number(8, 3); value > 0xFF {
			value, t.rest = value>>3, start[2:]
		}
		valid = digits > 0
	} else {
		switch r := t.next(); r {
		case 'a', 'b', 'B', 'e', 'f', 'n', 'r', 't', 'v':
			value = int("\a\b\\\x1b\f\n\r\t\v"[strings.IndexRune("abBefnrtv", r)])
		case 'c':
			valid = t.rest != ""
			value = int(t.next() & 0x1F)
		case 'u':
			hexadecimal(4, 4)
		case 'U':
			hexadecimal(8, 8)
		case 'x':
			hexadecimal(1, maxRepeat)
		default:
			value, valid = int(r), valid && (r >= utf8.RuneSelf || !unicode.IsLetter(r))
		}
	}
	if !valid || value > utf8.MaxRune {
		t.invalid(`invalid escape \ sequence`)
	}
	return rune(value)
}

func character(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }
