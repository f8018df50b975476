package refresh

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/parse"
)

// systemColumns are names that no table's own column may have.
var systemColumns = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

// renameColumns gives another name to each column that a table cannot have, and returns the source's names by those.
// The schema's Columns must be the caller's own.
func renameColumns(schema *source.Schema) map[string]string {
	const longestStem = 56 // which leaves room for a number
	originals := map[string]string{}
	isTaken := func(name string) bool {
		return slices.Contains(systemColumns, name) || slices.ContainsFunc(schema.Columns, func(c source.Column) bool { return c.Name == name })
	}
	schema.PrimaryKey = slices.Clone(schema.PrimaryKey)
	for i, c := range schema.Columns {
		name := parse.TruncateIdentifier(strings.ReplaceAll(strings.ToValidUTF8(c.Name, "_"), "\x00", "_"))
		if name == c.Name && name != "" && !slices.Contains(systemColumns, name) {
			continue
		}
		stem := cmp.Or(strings.ToValidUTF8(name[:min(len(name), longestStem)], ""), "column")
		for number := 1; name == "" || isTaken(name); number++ {
			name = stem + "_" + strconv.Itoa(number)
		}
		if at := slices.Index(schema.PrimaryKey, c.Name); at >= 0 {
			schema.PrimaryKey[at] = name
		}
		schema.Columns[i].Name, originals[name] = name, c.Name
	}
	return originals
}
