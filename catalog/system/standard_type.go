package system

import (
	"strings"

	"pimento/catalog"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// typeFigures are what the standard says of a type with a modifier, by the name of the function that gives each.
// One that does not apply is nil.
var typeFigures = map[string]func(t *types.Type, mod int32) any{
	"char_max_length":   maxLength,
	"char_octet_length": octetLength,
	"numeric_precision": numericPrecision,
	"numeric_precision_radix": func(t *types.Type, _ int32) any {
		if t == types.Numeric {
			return 10
		}
		return choose[any](numericPrecision(t, types.NoMod) != nil, 2, nil)
	},
	"numeric_scale":      numericScale,
	"datetime_precision": datetimePrecision,
	"interval_type":      intervalType,
}

// modifierHeader is what PostgreSQL adds to the modifiers of char, varchar and numeric.
const modifierHeader = 4

func maxLength(t *types.Type, mod int32) any {
	switch {
	case mod == types.NoMod:
	case t == types.Bpchar || t == types.Varchar:
		return mod - modifierHeader
	case t.Category == types.CategoryBits:
		return mod
	}
	return nil
}

func octetLength(t *types.Type, mod int32) any {
	const longestValue, longestCharacter = 1 << 30, 4
	if t != types.Text && t != types.Bpchar && t != types.Varchar {
		return nil
	}
	return choose(mod == types.NoMod, longestValue, (mod-modifierHeader)*longestCharacter)
}

func isInteger(t *types.Type) bool { return t == types.Int2 || t == types.Int4 || t == types.Int8 }

func numericPrecision(t *types.Type, mod int32) any {
	switch {
	case isInteger(t):
		return 8 * t.Size
	case t == types.Float4:
		return 24
	case t == types.Float8:
		return 53
	case t == types.Numeric && mod != types.NoMod:
		return (mod - modifierHeader) >> 16 & 0xFFFF
	}
	return nil
}

func numericScale(t *types.Type, mod int32) any {
	if t == types.Numeric && mod != types.NoMod {
		return (mod - modifierHeader) & 0xFFFF
	}
	return choose[any](isInteger(t), 0, nil)
}

func datetimePrecision(t *types.Type, mod int32) any {
	const microseconds, unset = 6, 0xFFFF
	switch {
	case t == types.Date:
		return 0
	case t.Category == types.CategoryDatetime || t == types.Interval:
		return choose(mod < 0 || mod&unset == unset, microseconds, mod&unset)
	}
	return nil
}

func intervalType(t *types.Type, mod int32) any {
	if t != types.Interval {
		return nil
	}
	_, fields, _ := strings.Cut(t.Format(mod), " ")
	return orNull(strings.ToUpper(fields))
}

// typeFigure returns nil for a type that is not built in.
func typeFigure(name string, oid catalog.OID, mod int32) any {
	if t := types.ByOID(uint32(oid)); t != nil {
		return typeFigures[name](t, mod)
	}
	return nil
}

// figureColumns makes the columns for the lengths and precisions of a type with a modifier.
func figureColumns[T any](typeOf func(T) (catalog.OID, int32)) columns {
	group := columns{}
	renamed := map[string]string{"char_max_length": "character_maximum_length", "char_octet_length": "character_octet_length"}
	for name := range typeFigures {
		group[choose(renamed[name] != "", renamed[name], name)] = func(row T) any {
			oid, mod := typeOf(row)
			return typeFigure(name, oid, mod)
		}
	}
	return group
}

// dataTypeColumns makes data_type, and the columns that name the type after a prefix.
func dataTypeColumns[T any](prefix string, typeOf func(T) catalog.OID) columns {
	return merge(fullName(prefix, func(c *Context, row T) (string, string) { return c.nameOfType(typeOf(row)) }), columns{
		"data_type": func(c *Context, row T) any {
			switch t := c.typeRow(typeOf(row)); {
			case t != nil && t.element != 0 && t.length == -1:
				return "ARRAY"
			case t != nil && t.schema == catalog.PgCatalog:
				return c.typeName(t.oid)
			}
			return "USER-DEFINED"
		}})
}

func (c *Context) nameOfType(oid catalog.OID) (schema, name string) {
	if t := c.typeRow(oid); t != nil {
		return t.schema.Name, t.name
	}
	return "", ""
}

func standardFunction(name string) string { return catalog.InformationSchema.Name + "._pg_" + name }

func init() {
	for name := range typeFigures {
		Declare(standardFunction(name), choose(name == "interval_type", types.Text, types.Int4), func(_ *Context, args Args) any {
			return typeFigure(name, args.OID(0), int32(args.Int(1)))
		}, types.OID, types.Int4).WithArgNames("typid", choose(name == "interval_type", "mod", "typmod"))
	}
	Declare(standardFunction("index_position"), types.Int4, func(c *Context, args Args) any {
		for _, r := range where(c.classesWithOID(args.OID(0)), isIndex) {
			for _, a := range attributes(c, r) {
				if int64(a.ID) == args.Int(1) {
					return a.number
				}
			}
		}
		return nil
	}, types.OID, types.Int2)
	Declare(standardFunction("truetypid"), types.OID, trueType("typbasetype", "atttypid"), types.Record, types.Record)
	Declare(standardFunction("truetypmod"), types.Int4, trueType("typtypmod", "atttypmod"), types.Record, types.Record)
	function.Register(&function.Def{Name: standardFunction("expandarray"), Args: function.Args(types.AnyArray), Strict: true,
		Result: fields("x", types.AnyElement, "n", types.Int4), NewSeries: expandArray})
}

// trueType takes rows of pg_attribute and pg_type, and gives a field of the second for a domain, or else of the first.
func trueType(ofDomain, ofAttribute string) func(*Context, Args) any {
	return func(c *Context, args Args) any {
		kind, value := args.field(1, "typtype"), args.field(0, ofAttribute)
		if kind.Kind == types.Char.Kind && types.Char.Text(c.Env, kind) == "d" {
			value = args.field(1, ofDomain)
		}
		return choose[any](value.Kind == args.Result.Kind, value, nil)
	}
}

// field returns a field of a record argument, or NULL if it has none such.
func (a Args) field(i int, name string) vector.Value {
	t := a.ArgTypes[i]
	vectors := lists.Map(t.Fields, func(f types.Field) *vector.Vector { return vector.New(f.Type.Kind) })
	types.DecodeRecord(t, a.Args[i].Bytes(a.Row), vectors)
	for at, f := range t.Fields {
		if f.Name == name {
			return vectors[at].Get(0)
		}
	}
	return vector.Value{}
}

// expandArray numbers an array's elements from 1. Those of an array of several dimensions are NULL.
func expandArray(call *function.Call, args []vector.Value) (function.Series, error) {
	var array types.ArrayValue
	array.Decode(call.ArgTypes[0], args[0].Data)
	s := &rowSeries{env: call.Env, result: call.Result}
	for i := 0; len(array.Dims) > 0 && i < int(array.Dims[0].Length); i++ {
		s.rows = append(s.rows, Row{"x": choose(len(array.Dims) == 1, array.Elements.Get(i), vector.Value{}), "n": i + 1})
	}
	return s, nil
}
