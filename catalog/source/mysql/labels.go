package mysql

import (
	"context"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

var (
	// A binary label that is not text is written in hexadecimal.
	labelForm    = regexp.MustCompile(`(?s)'((?:[^'\\]|''|\\.)*)'|x'([[:xdigit:]]*)'`)
	labelEscapes = strings.NewReplacer(`''`, `'`, `\\`, `\`, `\0`, "\x00", `\n`, "\n", `\r`, "\r")
	// wideCharsets have characters past U+FFFF, for each of which a declaration shows a question mark.
	wideCharsets = []string{"utf8mb4", "utf16", "utf16le", "utf32", "gb18030"}
)

// declaredLabels reads a type such as enum('a','b').
func declaredLabels(declared string) (labels []string) {
	for _, match := range labelForm.FindAllStringSubmatch(declared, -1) {
		binary, _ := hex.DecodeString(match[2]) // the server writes whole bytes
		labels = append(labels, labelEscapes.Replace(match[1])+string(binary))
	}
	return labels
}

// isShownAs reports whether a declaration would show a label so.
func isShownAs(label, shown string) bool {
	return shown == strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return '?'
		}
		return r
	}, label)
}

// readLabels returns nil if they cannot be known. Where the declaration leaves that open, it has the server
// store each number in a column of the same type. MySQL 8.0 and 8.4 make that a column of text, and give the numbers back.
func readLabels(ctx context.Context, s *session, table string, c *column) (labels []string, _ error) {
	shown := declaredLabels(c.declared)
	if !strings.Contains(c.declared, "?") || !slices.Contains(wideCharsets, c.charset()) {
		return shown, nil
	}
	number := "1 << n"
	if c.isEnum {
		number = "n + 1"
	}
	rows, err := s.collect(ctx, fmt.Sprintf(`WITH RECURSIVE labels (n, label) AS (SELECT 0, t.%s FROM (SELECT 1) one LEFT JOIN %s t ON FALSE
		UNION ALL SELECT n + 1, %s FROM labels WHERE n < %d) SELECT /*+ SET_VAR(cte_max_recursion_depth = 4294967295) */ label FROM labels WHERE n > 0 ORDER BY n`,
		quoteName(c.remoteName), table, number, len(shown)))
	for _, row := range rows {
		labels = append(labels, row[0])
	}
	if !slices.EqualFunc(labels, shown, isShownAs) {
		return nil, err
	}
	return labels, err
}

// checkLabels fails unless those of a copy's columns are known.
func (l *layout) checkLabels(copied []source.Column) error {
	for _, c := range l.columns {
		if c.family == labelFamily && l.labels[c] == nil && slices.ContainsFunc(copied, func(wanted source.Column) bool { return wanted.Name == c.Name }) {
			return pgerror.Unsupported(`following the column "%s" on this version of MySQL`, c.remoteName).
				WithDetail("One of its labels has a question mark, which is also how the server shows a character past U+FFFF.").
				WithHint("Leave it out with refresh_sql, or use refresh_mode: full.")
		}
	}
	return nil
}
