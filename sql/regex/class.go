package regex

import (
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

// classes gives the members of each class under C.UTF-8, as the inside of a bracket expression.
var classes = sync.OnceValue(func() map[string]string {
	const space = `\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000}`
	const unprintable = `\p{Cc}\p{Cs}\p{Cn}\x{2028}\x{2029}`
	alnum := `\p{L}\p{Nl}\p{Nd}` + members(unicode.Other_Alphabetic)
	return map[string]string{
		"alnum": alnum, "word": alnum + "_", "alpha": complement(complement(alnum) + "0-9"),
		"lower": `\p{Ll}` + members(unicode.Other_Lowercase), "upper": `\p{Lu}\p{Lt}` + members(unicode.Other_Uppercase),
		"digit": "0-9", "xdigit": "0-9A-Fa-f", "ascii": `\x00-\x7f`, "blank": `\t `, "space": space, "cntrl": `\p{Cc}`,
		"print": complement(unprintable), "graph": complement(unprintable + space), "punct": complement(unprintable + space + alnum),
	}
})

func isWordCharacter(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
}

func members(table *unicode.RangeTable) string {
	var out strings.Builder
	add := func(low, high, stride rune) {
		for ; stride > 1 && low < high; low += stride {
			out.WriteString(character(low))
		}
		out.WriteString(span(low, high))
	}
	for _, r := range table.R16 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return out.String()
}

func span(low, high rune) string { return character(low) + "-" + character(high) }

func complement(class string) string {
	tree, err := syntax.Parse("[^"+class+"]", syntax.Perl)
	if err != nil {
		panic(err) // the classes are fixed
	}
	var out strings.Builder
	for i := 0; i < len(tree.Rune); i += 2 {
		out.WriteString(span(tree.Rune[i], tree.Rune[i+1]))
	}
	return out.String()
}

// classEscape reads the letter of \d, \s, \w or their complements.
func (t *translator) classEscape() (class string, ok bool) {
	for _, name := range []string{"digit", "space", "word"} {
		if t.take(name[:1]) {
			return classes()[name], true
		}
		if t.take(strings.ToUpper(name[:1])) {
			return complement(classes()[name]), true
		}
	}
	return "", false
}

func (t *translator) bracket() *fragment {
	var out strings.Builder
	out.WriteByte('[')
	if t.take("^") {
		if out.WriteByte('^'); t.linesStop {
			out.WriteString(`\n`)
		}
	}
	atRange := func() bool { return len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']' }
	for first := true; first || !t.take("]"); first = false {
		if t.rest == "" {
			return t.invalid("brackets [] not balanced")
		}
		if !first && atRange() {
			return t.invalid("invalid character range")
		}
		low, class := t.bracketElement()
		high := low
		if class == "" && atRange() {
			t.next()
			if high, class = t.bracketElement(); class != "" || high < low {
				return t.invalid("invalid character range")
			}
		}
		if class == "" {
			class = span(low, high)
		}
		out.WriteString(class)
	}
	return &fragment{syntax: out.String() + "]"}
}

// bracketElement reads one character or one class.
func (t *translator) bracketElement() (r rune, class string) {
	for _, mark := range []string{":", ".", "="} {
		if t.take("[" + mark) {
			return t.namedElement(mark)
		}
	}
	if !t.take(`\`) {
		return t.next(), ""
	}
	if class, ok := t.classEscape(); ok {
		return 0, class
	}
	if _, ok := t.groupNumber(); ok {
		t.invalid(`invalid escape \ sequence`)
	}
	return t.characterEscape(), ""
}

func (t *translator) namedElement(mark string) (r rune, class string) {
	name, rest, closed := strings.Cut(t.rest, mark+"]")
	t.rest = rest
	r, size := utf8.DecodeRuneInString(name)
	switch {
	case !closed:
		t.invalid("brackets [] not balanced")
	case mark == ":":
		if t.foldCase && (name == "lower" || name == "upper") {
			name = "alpha"
		}
		if class = classes()[name]; class == "" {
			t.invalid("invalid character class")
		}
	case name == "":
		t.invalid("invalid collating element")
	case size < len(name):
		t.fail(pgerror.Unsupported("a named collating element in a regular expression"))
	}
	return r, class
}
