package parquet

import (
	"slices"

	"pimento/catalog/source/columnar"
	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Field is a column, or a part of one, of a table that knows them by number and may have changed since a file was written.
type Field struct {
	ID   int
	Name string
	// Aliases are the names that it may have in a file without numbers.
	Aliases []string
	// Scalar has a Type only if the field is not nested. Its Convert is not used.
	Scalar columnar.Scalar
	// Children are a list's element, a map's key and value, or else a struct's members.
	Children      []Field
	IsList, IsMap bool
	// HasDefault is set if it is not NULL in a file that lacks it.
	HasDefault bool
}

// Project returns a Parquet file as one whose columns are those of the fields that it has, with their present names and types.
// at has each field's place among those, or -1. hasAliases says that the table has a way to read files without numbers.
func Project(file *columnar.File, fields []Field, hasAliases bool) (_ *columnar.File, at []int, err error) {
	defer catch(&err)
	whole := file.Reader.(*footer)
	f := &footer{meta: whole.meta, size: whole.size}
	var tree treeBuilder
	var roots []*node
	for i := range f.meta.Schema.Root().NumFields() {
		roots = append(roots, tree.field(f.meta.Schema.Root().Field(i), levels{}))
	}
	found, err := match(roots, fields, hasAliases)
	if err != nil {
		return nil, nil, err
	}
	projected := &columnar.File{Reader: f, Parts: file.Parts}
	for _, n := range found {
		if n == nil {
			at = append(at, -1)
			continue
		}
		column, err := columnar.NewColumn(n.name, n.described())
		if err != nil {
			return nil, nil, err
		}
		at, f.columns, projected.Columns = append(at, len(f.columns)), append(f.columns, n), append(projected.Columns, column)
	}
	return projected, at, nil
}

// match returns each field's node, which it makes read as the field, or nil.
func match(nodes []*node, fields []Field, hasAliases bool) ([]*node, error) {
	if !hasAliases && !slices.ContainsFunc(nodes, func(n *node) bool { return n.id != noFieldID }) {
		return nil, pgerror.Unsupported("a Parquet file without field IDs in a table without a name mapping")
	}
	found := make([]*node, len(fields))
	for i, field := range fields { // before any is renamed
		if at := slices.IndexFunc(nodes, func(n *node) bool {
			return n.id == field.ID || n.id == noFieldID && slices.Contains(field.Aliases, n.name)
		}); at >= 0 {
			found[i] = nodes[at]
		}
	}
	for i, n := range found {
		if n == nil {
			continue
		} else if err := n.become(fields[i], hasAliases); err != nil {
			return nil, columnar.InColumn(fields[i].Name, err)
		}
	}
	return found, nil
}

func (n *node) become(field Field, hasAliases bool) (err error) {
	switch n.name = field.Name; {
	case n.shape != scalarShape && n.scalar.Foreign != "":
		return pgerror.Unsupported("reading the type %s", n.scalar.Foreign)
	case n.shape == scalarShape && field.Scalar.Type != nil:
		n.scalar, err = promote(n.scalar, field.Scalar)
		return err
	case n.shape == listShape && field.IsList:
		return n.children[0].become(field.Children[0], hasAliases)
	case n.shape == mapShape && field.IsMap:
		pair := n.children[0].children
		if err := pair[0].become(field.Children[0], hasAliases); err != nil {
			return err
		}
		return pair[1].become(field.Children[1], hasAliases)
	case n.shape != structShape || field.Scalar.Type != nil || field.IsList || field.IsMap:
		return pgerror.New(pgerror.DatatypeMismatch, "it is nested in another way in the file than in the table")
	}
	found, err := match(n.children, field.Children, hasAliases)
	if err != nil {
		return err
	}
	for _, child := range n.children {
		child.isDropped = !slices.Contains(found, child)
	}
	for i, member := range field.Children {
		if found[i] == nil && member.HasDefault {
			return pgerror.Unsupported(`the default of the nested field "%s"`, member.Name)
		} else if found[i] == nil {
			n.added = append(n.added, member.Name)
		}
	}
	return nil
}

type change struct{ from, to *types.Type }

// promotions convert a file's values to a type that its table has been given since, or that its writer has not recorded.
var promotions = map[change]columnar.Scalar{
	{types.Int2, types.Int4}:             columnar.Mapped(types.Int4, func(x int16) (int32, bool) { return int32(x), true }),
	{types.Int2, types.Int8}:             columnar.Mapped(types.Int8, func(x int16) (int64, bool) { return int64(x), true }),
	{types.Int4, types.Int8}:             columnar.Integer[int32, int64](types.Int8),
	{types.Int8, types.Int4}:             columnar.Mapped(types.Int4, func(x int64) (int32, bool) { return int32(x), int64(int32(x)) == x }),
	{types.Float4, types.Float8}:         columnar.Mapped(types.Float8, func(x float32) (float64, bool) { return float64(x), true }),
	{types.Timestamp, types.Timestamptz}: columnar.Same(types.Timestamptz),
	{types.Timestamptz, types.Timestamp}: columnar.Same(types.Timestamp),
	{types.Text, types.Bytea}:            columnar.Same(types.Bytea),
	{types.JSON, types.Text}:             columnar.Same(types.Text),
	{types.Bytea, types.Text}:            columnar.Text(),
	{types.Date, types.Timestamp}: columnar.Mapped(types.Timestamp, func(days int32) (int64, bool) {
		micros := int64(days) * datetime.MicrosPerDay
		return micros, micros/datetime.MicrosPerDay == int64(days) && datetime.CheckTimestamp(micros) == nil
	}),
	{types.Bytea, types.UUID}: columnar.FromBytes(types.UUID, func(b []byte, out *vector.Vector) error {
		if len(b) != 16 {
			return corrupt("a uuid has %d bytes", len(b))
		}
		vector.Push(out, [16]byte(b))
		return nil
	}),
}

func promote(stored, wanted columnar.Scalar) (columnar.Scalar, error) {
	then, isPromoted := promotions[change{stored.Type, wanted.Type}]
	switch {
	case wanted.Foreign != "" && stored.Foreign == "" && !stored.Untyped:
		return columnar.Foreign(wanted.Foreign, stored), nil
	case stored.Untyped, stored.Type == wanted.Type && (stored.Foreign == "") == (wanted.Foreign == "") && isWithin(stored, wanted):
		stored.Type, stored.Mod = wanted.Type, wanted.Mod
		return stored, nil
	case !isPromoted || stored.Foreign != "":
		return stored, pgerror.New(pgerror.DatatypeMismatch, "it has type %s in the file, but %s in the table", stored.Type.Format(stored.Mod), wanted.Type.Format(wanted.Mod))
	}
	wanted.Unordered = stored.Unordered || then.Unordered
	wanted.Convert = func(in, out *vector.Vector) error {
		var values vector.Vector
		if err := stored.Convert(in, &values); err != nil {
			return err
		}
		return then.Convert(&values, out)
	}
	return wanted, nil
}

// isWithin reports whether the values of one modifier of a type are also those of another.
func isWithin(stored, wanted columnar.Scalar) bool {
	if stored.Type != types.Numeric {
		return true
	}
	precision, scale := types.SplitNumericMod(stored.Mod)
	wantedPrecision, wantedScale := types.SplitNumericMod(wanted.Mod)
	return scale == wantedScale && precision <= wantedPrecision
}
