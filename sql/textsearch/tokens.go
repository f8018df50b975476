package textsearch

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// tokenKind is as much of a token's type as configurations tell apart.
type tokenKind uint8

const (
	// ignored is spaces, punctuation, markup and the protocol of a URL.
	ignored tokenKind = iota
	// verbatim is numbers, paths, addresses and words with digits.
	verbatim
	word
	// The rest are verbatim or a word, and are also taken apart.
	compound
	host
	url
)

// maxAddressDepth bounds how many more "@" are looked at after one.
const maxAddressDepth = 8

// IsLetter is the C library's test under a UTF-8 locale, where the digits of other scripts count.
func IsLetter(r rune) bool {
	return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func isASCIIAlphanumeric(r rune) bool { return isDigit(r) || isASCIILetter(r) }

func isAlphanumeric(r rune) bool { return isDigit(r) || IsLetter(r) }

func continuesWord(r rune) bool {
	return isAlphanumeric(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Me)
}

func isInURL(r rune) bool { return r > ' ' && r < 0x7f && !strings.ContainsRune("\"<>\\^`{|}", r) }

// prose is the text from the start of a token on. Its methods take and return offsets, with 0 for no match.
type prose string

func (p prose) at(i int) rune {
	if i >= len(p) {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(string(p[i:]))
	return r
}

func (p prose) span(i int, within func(rune) bool) int {
	return len(p) - len(strings.TrimLeftFunc(string(p[i:]), within))
}

func (p prose) match(pattern *regexp.Regexp) int { return len(pattern.FindString(string(p))) }

const tagAttributes = `(?:[-\w=#/:.&?%~\s]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")*>`

var (
	tagPattern = regexp.MustCompile(`(?s)^<(?:!--.*?-->|(?:![dD]|\?x)` + tagAttributes +
		`|(?:/[a-zA-Z]|[a-zA-Z:_])[-\pL\pN:_.]*(?:/?>|\s` + tagAttributes + `))`)
	codePattern   = regexp.MustCompile(`(?i)^</?(?:script|style)[\s>]`)
	entityPattern = regexp.MustCompile(`^&(?:[a-zA-Z:_][-\pL\pN:_.]*|#\d+|#[xX][[:xdigit:]]+);`)
)

// tokenizer splits prose as PostgreSQL's default parser does.
type tokenizer struct {
	rest prose
	// inCode is set inside a script or a style element.
	inCode bool
}

// next passes over some text, and gives emit the tokens in it.
func (t *tokenizer) next(emit func(token string, isWord bool)) {
	p := t.rest
	if p[0] == '<' && p.match(codePattern) > 0 {
		t.inCode = p[1] != '/'
	}
	var end int
	var kind tokenKind
	if p[0] == '<' || !t.inCode {
		end, kind = p.token(0)
	}
	if end == 0 {
		_, size := utf8.DecodeRuneInString(string(p))
		t.rest = p[p.span(size, func(r rune) bool {
			return r != '<' && (t.inCode || !isAlphanumeric(r) && !strings.ContainsRune("-+&/", r))
		}):]
		return
	}
	token := string(p[:end])
	if t.rest = p[end:]; kind != ignored {
		emit(token, kind == word || kind == compound && !strings.ContainsFunc(token, isDigit))
	}
	switch kind {
	case url:
		path := strings.IndexByte(token, '/')
		emit(token[:path], false)
		emit(token[path:], false)
	case compound:
		for part := range strings.SplitSeq(token, "-") {
			emit(part, !strings.ContainsFunc(part, isDigit))
		}
		if t.rest.at(0) == '-' && isDigit(t.rest.at(1)) { // it is no sign
			t.rest = t.rest[1:]
		}
	}
}

func (p prose) token(depth int) (end int, _ tokenKind) {
	switch first := p.at(0); {
	case isDigit(first):
		return p.fromDigits(depth)
	case IsLetter(first):
		return p.fromLetters(depth)
	case first == '<':
		return p.match(tagPattern), ignored
	case first == '&':
		return p.match(entityPattern), ignored
	case (first == '-' || first == '+') && isDigit(p.at(1)):
		end, isVersion := p.number(1)
		if isVersion {
			return 1, ignored
		}
		return end, verbatim
	case first == '/' || first == '~' || first == '.' && (p.at(1) == '.' || p.at(1) == '/'):
		return p.path(0), verbatim
	}
	return 0, ignored
}

// number reads digits with a fraction and an exponent, or a version of three or more parts.
func (p prose) number(start int) (end int, isVersion bool) {
	parts := 1
	for end = p.span(start, isDigit); p.at(end) == '.' && isDigit(p.at(end+1)); parts++ {
		end = p.span(end+1, isDigit)
	}
	if exponent := end + 1; parts <= 2 && p.at(end)|0x20 == 'e' {
		if p.at(exponent) == '+' || p.at(exponent) == '-' {
			exponent++
		}
		if isDigit(p.at(exponent)) {
			end = p.span(exponent, isDigit)
		}
	}
	return end, parts > 2
}

func (p prose) fromDigits(depth int) (int, tokenKind) {
	digits := p.span(0, isDigit)
	number, _ := p.number(0)
	if number == digits || p[digits] == '.' {
		if end, kind := p.address(depth); end > 0 {
			return end, kind
		}
	}
	if number == digits && continuesWord(p.at(digits)) {
		return p.fromWord(depth, true)
	} else if p.at(digits) == '/' {
		return max(number, p.path(digits)), verbatim
	}
	return number, verbatim
}

func (p prose) fromLetters(depth int) (int, tokenKind) {
	if end, kind := p.address(depth); end > 0 {
		return end, kind
	} else if end = p.span(0, isASCIILetter); strings.HasPrefix(string(p[end:]), "://") {
		return end + len("://"), ignored
	}
	return p.fromWord(depth, strings.ContainsFunc(string(p[:p.span(0, continuesWord)]), isDigit))
}

// fromWord reads a word, or the path, the address or the compound that it starts.
func (p prose) fromWord(depth int, hasDigits bool) (int, tokenKind) {
	end := p.span(0, continuesWord)
	if next := p.at(end); hasDigits || end == p.span(0, isASCIILetter) {
		if next == '/' || next == '.' && startsName(p.at(end+1)) {
			if path := p.path(end); path > 0 {
				return path, verbatim
			}
		} else if email := p.email(end, depth); hasDigits && email > 0 {
			return email, verbatim
		}
	}
	kind := word
	if hasDigits {
		kind = verbatim
	}
	for p.at(end) == '-' && IsLetter(p.at(p.span(end+1, isDigit))) {
		end, kind = p.span(end+1, continuesWord), compound
	}
	return end, kind
}

// email reads the "@" and the host that follow a name.
func (p prose) email(at, depth int) int {
	if p.at(at) != '@' || depth == maxAddressDepth {
		return 0
	}
	switch end, kind := p[at+1:].token(depth + 1); kind {
	case host:
		return at + 1 + end
	case url:
		return at + strings.IndexByte(string(p[at:]), '/')
	}
	return 0
}

// address reads an email address, a host or a URL. A host's last label is two or more letters.
func (p prose) address(depth int) (end int, _ tokenKind) {
	label := p.span(0, isASCIIAlphanumeric)
	for label > 0 && strings.ContainsRune(".-_", p.at(label)) && isASCIIAlphanumeric(p.at(label+1)) {
		start := label + 1
		if label = p.span(start, isASCIIAlphanumeric); p[start-1] == '.' && label-start > 1 && p.span(start, isASCIILetter) == label {
			end = label
		}
	}
	if email := p.email(label, depth); email > 0 || end == 0 {
		return email, verbatim
	}
	if p.at(end) == ':' && isDigit(p.at(end+1)) {
		end = p.span(end+1, isDigit)
	}
	if p.at(end) == '/' && isInURL(p.at(end+1)) {
		return p.span(end, isInURL), url
	}
	return end, host
}

func startsName(r rune) bool { return isASCIIAlphanumeric(r) || r == '_' }

// path reads the names of a file from i on, each after a slash, a dot or a tilde.
func (p prose) path(i int) (end int) {
	for afterName := i > 0; ; {
		switch next := p.at(i + 1); {
		case p.at(i) == '/':
			i, afterName = i+1, false
		case !afterName && startsName(p.at(i)):
			end = p.span(i, func(r rune) bool { return startsName(r) || r == '-' })
			i, afterName = end, true
		case (p.at(i) == '.' || p.at(i) == '~' && !afterName) && (startsName(next) || next == '/' && !afterName):
			i, afterName = i+1, false
		case !afterName && p.at(i) == '.' && next == '.' && (p.at(i+2) == '/' || p.at(i+2) == 0 || isSpace(p.at(i+2))):
			i, end = i+2, i+2
		default:
			return end
		}
		if i > 0 && p[i-1] == '/' && p.at(i) == '/' {
			return end
		}
	}
}
