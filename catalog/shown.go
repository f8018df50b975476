package catalog

import (
	"slices"

	"pimento/catalog/form"
	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// HasFixedText reports whether the text of t's values means the same under any settings and in any catalog.
func HasFixedText(t *types.Type) bool {
	return t.Fields != nil || t.ParseBinary == nil || !t.Contains(func(part *types.Type) bool {
		return namesObjects(part) || part == types.Float4 || part == types.Float8 || part == types.Bytea ||
			slices.Contains([]types.Category{types.CategoryDatetime, types.CategoryTimespan, types.CategoryEnum}, part.Category)
	})
}

// hasNamedValues reports whether t's binary form has an enum's labels or an aclitem's roles, which can be renamed.
func hasNamedValues(t *types.Type) bool {
	return t.Contains(func(part *types.Type) bool { return part.Category == types.CategoryEnum || part == types.ACLItem })
}

// EncodeValue returns the stored form of a value that is not NULL. That is its
// binary form, unless that has names.
func EncodeValue(t *types.Type, value vector.Value) []byte {
	if hasNamedValues(t) {
		return slices.Clone(value.Data)
	}
	v := vector.New(t.Kind)
	v.PushValue(value)
	return t.AppendBinary(types.DefaultEnv(), []byte{}, v, 0)
}

// DecodeValue is the inverse of EncodeValue.
func DecodeValue(t *types.Type, data []byte) (vector.Value, error) {
	if hasNamedValues(t) {
		return vector.StringValue(string(data)), nil
	}
	v := vector.New(t.Kind)
	if err := t.ParseBinary(types.DefaultEnv(), data, types.NoMod, v); err != nil {
		return vector.Value{}, err
	}
	return v.Get(0), nil
}

// Show returns the text of a form that belongs to a table or a view, as a statement with this scope and env would spell it.
func (s *Scope) Show(env *types.Env, f form.Form, owner *Table, style form.Style) string {
	return f.Print(formNames{s, env, owner}, uint32(owner.OID), style)
}

type formNames struct {
	scope *Scope
	env   *types.Env
	owner *Table
}

func (n formNames) Relation(oid uint32) form.Shape {
	table := n.owner
	if OID(oid) != table.OID {
		if table = n.scope.TableByOID(table.Database, OID(oid)); table == nil {
			return form.Shape{}
		}
	}
	shape := form.Shape{Name: table.Name, Spelling: n.scope.Shorten(Name{table.Database, table.Schema, table.Name}).Quoted(), IDs: table.ColumnIDs()}
	for _, column := range table.Columns {
		shape.Columns = append(shape.Columns, column.Name)
	}
	return shape
}

func (n formNames) Type(oid uint32, mod int32) string {
	switch t := n.scope.TypeByOID(oid); {
	case t == nil:
		return "???"
	case mod == types.NoMod && t == types.Bpchar: // character alone has length 1
		return t.Name
	case mod == types.NoMod && t.Element == types.Bpchar:
		return t.Element.Name + "[]"
	case mod == types.NoMod && t == types.Bit: // and so has bit
		return `"bit"`
	case mod == types.NoMod && t.Element == types.Bit:
		return `"bit"[]`
	default:
		return n.scope.TypeName(t, mod)
	}
}

func (n formNames) Constant(typeOID uint32, data []byte) string {
	if t := n.scope.TypeByOID(typeOID); t != nil {
		if value, err := DecodeValue(t, data); err == nil {
			return t.Text(n.env, value)
		}
	}
	return "???"
}

// NextValueForm is the form of NextValue.
func NextValueForm(sequence OID) form.Form {
	name := EncodeValue(types.Regclass, vector.ValueOf(vector.Int64, int64(sequence)))
	return form.Form{{Text: "nextval("}, {Kind: form.Quoted, OID: types.Regclass.OID, Value: name}, {Text: "::regclass)"}}
}

// ShowKey returns the column or the expression at a place in an index's key, as CREATE INDEX takes it.
func (s *Scope) ShowKey(env *types.Env, table *Table, index *Index, place int, style form.Style) string {
	switch key := index.Expression(place); {
	case key == nil:
		return parse.QuoteIdentifier(table.KeyColumn(index, place).Name)
	case key.IsCall:
		return s.Show(env, key.Form, table, style)
	default:
		return "(" + s.Show(env, key.Form, table, style) + ")"
	}
}
