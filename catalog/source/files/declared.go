package files

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// typeAliases has SQL's and Arrow's other names for types.
var typeAliases = map[string]string{
	"int": "int4", "decimal": "numeric", "float": "float8", "double": "float8", "char": "bpchar", "string": "text",
	"utf8": "text", "largeutf8": "text", "utf8view": "text", "binary": "bytea", "largebinary": "bytea",
	"int16": "int2", "int32": "int4", "int64": "int8", "uint8": "int2", "uint16": "int4", "uint32": "int8", "uint64": "numeric",
	"float16": "float4", "float32": "float4", "float64": "float8", "decimal128": "numeric", "decimal256": "numeric",
	"date32": "date", "date64": "date", "time32": "time", "time64": "time",
}

var (
	typeForm  = regexp.MustCompile(`^([a-z][a-z0-9 ]*?) ?(?:\((.*)\))?( with(?:out)? time zone)?(\[\])?$`)
	arrowUnit = regexp.MustCompile(`^(?:(?:milli|micro|nano)?second|[mun]?s)\b(?:, ?(.*))?$`)
)

// DeclaredColumn returns a file's column with the type that the dataset's `columns` declare. Its Type is nil if they give none.
func DeclaredColumn(dataset *spicepod.Dataset, name string) (source.Column, error) {
	names := make([]string, len(dataset.Columns))
	for i, declared := range dataset.Columns {
		names[i] = declared.Name
	}
	column := source.Column{Name: name, Mod: types.NoMod}
	i := FindColumn(names, name)
	if i < 0 || dataset.Columns[i].Type == "" {
		return column, nil
	}
	if column.Type, column.Mod = parseType(dataset.Columns[i].Type); column.Type == nil {
		return column, pgerror.New(pgerror.UndefinedObject, `columns: "%s" has the unknown type "%s"`, name, dataset.Columns[i].Type).
			WithHint("Use a built-in type, such as text, bigint, numeric(12,2) or timestamptz.")
	}
	return column, nil
}

// parseType reads PostgreSQL's or Arrow's name of a built-in type, or returns nil.
func parseType(text string) (_ *types.Type, mod int32) {
	parts := typeForm.FindStringSubmatch(strings.Join(strings.Fields(strings.ToLower(text)), " "))
	if parts == nil {
		return nil, 0
	}
	name, arguments := cmp.Or(typeAliases[parts[1]], parts[1])+parts[3], parts[2]
	if unit := arrowUnit.FindStringSubmatch(arguments); unit != nil {
		if arguments = ""; name == "timestamp" && unit[1] != "" && unit[1] != "none" {
			name = "timestamptz"
		}
	}
	all := types.All()
	i := slices.IndexFunc(all, func(t *types.Type) bool {
		return (t.Name == name || t.SQLName == name) && t.Category != types.CategoryPseudo && t.Names == 0 && t.ParseText != nil
	})
	if i < 0 {
		return nil, 0
	}
	t, mod := all[i], types.NoMod
	if arguments != "" {
		var numbers []int32
		for argument := range strings.SplitSeq(arguments, ",") {
			n, err := strconv.ParseInt(strings.TrimSpace(argument), 10, 32)
			if err != nil || t.ParseMod == nil {
				return nil, 0
			}
			numbers = append(numbers, int32(n))
		}
		var err error
		if mod, err = t.ParseMod(numbers); err != nil {
			return nil, 0
		}
	}
	if parts[4] != "" {
		return t.Array, mod
	}
	return t, mod
}
