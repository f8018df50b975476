package parse

import (
	"strings"
	"unicode/utf8"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/lists"
)

// MaxIdentifierBytes is the length at which a name is cut off.
const MaxIdentifierBytes = 63

// TruncateIdentifier cuts a name to the length that PostgreSQL keeps.
func TruncateIdentifier(name string) string { return Clip(name, MaxIdentifierBytes) }

// Clip returns the whole characters among the first n bytes of text.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// QuoteIdentifier returns name as SQL must spell it, in quotes only if it needs them.
func QuoteIdentifier(name string) string {
	plain := name != "" && (name[0] < '0' || name[0] > '9') && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	if plain {
		scanned, err := pg_query.Scan(name)
		if err == nil && scanned.Tokens[0].KeywordKind <= pg_query.KeywordKind_UNRESERVED_KEYWORD {
			return name
		}
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// SplitIdentifiers reads a list of names such as search_path's. Those without
// quotes are folded to lower case. It reports whether the list is well formed.
func SplitIdentifiers(text string, separator byte) ([]string, bool) {
	const space = " \t\n\r\f"
	var names []string
	for text = strings.TrimLeft(text, space); text != "" || names != nil; text = strings.TrimLeft(text[1:], space) {
		var name string
		if strings.HasPrefix(text, `"`) {
			for strings.HasPrefix(text, `"`) {
				part, rest, closed := strings.Cut(text[1:], `"`)
				if !closed {
					return nil, false
				}
				name, text = name+`"`+part, rest
			}
			name = name[1:]
		} else {
			end := strings.IndexAny(text+" ", space+string(separator))
			if end == 0 {
				return nil, false
			}
			name, text = strings.Map(lowerASCII, text[:end]), text[end:]
		}
		names = append(names, TruncateIdentifier(name))
		if text = strings.TrimLeft(text, space); text == "" {
			break
		} else if text[0] != separator {
			return nil, false
		}
	}
	return names, true
}

func lowerASCII(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// Names reads a list of String nodes, such as the parts of a qualified name. A node of another kind gives "".
func Names(nodes []*pg_query.Node) []string {
	return lists.Map(nodes, func(n *pg_query.Node) string { return n.GetString_().GetSval() })
}

// LastName returns the last of Names.
func LastName(nodes []*pg_query.Node) string { return nodes[len(nodes)-1].GetString_().GetSval() }
