package mongodb

import (
	"math"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/sql/datetime"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxListed is the longest IN that is sent.
const maxListed = 1000

func isPlain(column string) bool { return document.IsField(column) && !strings.HasPrefix(column, "$") }

// projectionOf asks for whole documents if a column may come from a field with a dot, which no projection can name.
func projectionOf(columns []source.Column) bson.D {
	projection := field(idField, 1)
	for _, c := range columns {
		if !isPlain(c.Name) {
			return bson.D{}
		} else if !slices.ContainsFunc(projection, func(e bson.E) bool { return e.Key == c.Name }) {
			projection = append(projection, bson.E{Key: c.Name, Value: 1})
		}
	}
	return projection
}

// filterOf keeps at least the documents that the filters do. It is never exact: MongoDB also looks into arrays, and uses the collection's collation.
func (c *connector) filterOf(filters []source.Filter) bson.D {
	var all bson.A
	for _, f := range filters {
		var either bson.A
		for _, condition := range c.conditions(f) {
			either = append(either, field(f.On.Name, condition))
		}
		if either != nil {
			all = append(all, field("$or", either))
		}
	}
	if all == nil {
		return bson.D{}
	}
	return field("$and", all)
}

// scalarTypes has every type that is not null, but for arrays, for which no index would be used.
var scalarTypes = []string{"double", "int", "long", "decimal", "string", "objectId", "bool", "date", "binData", "object",
	"timestamp", "regex", "symbol", "javascript", "javascriptWithScope", "dbPointer", "minKey", "maxKey"}

// conditions returns some of which one holds for each value that passes a filter, or nil. The filter is only
// applied to the types that compare as their column's values do. Others are read, to be converted or refused.
func (c *connector) conditions(f source.Filter) (either []bson.D) {
	if !isPlain(f.On.Name) {
		return nil
	} else if f.Kind == scan.IsNull {
		return []bson.D{field("$eq", nil), field("$type", "undefined")}
	}
	compared := c.comparedTypes(f)
	if compared == nil || len(f.Values) > maxListed {
		return nil
	}
	var condition bson.D
	if f.Kind == scan.In {
		listed := bson.A{}
		for _, value := range f.Values {
			forms := formsOf(f.On.Type, value)
			if listed = append(listed, forms...); forms == nil {
				return nil
			}
		}
		condition = field("$in", listed)
	}
	for i, bound := range []vector.Value{f.Low, f.High} {
		if f.Kind == scan.Range && !bound.IsNull() {
			if forms := formsOf(f.On.Type, bound); forms != nil {
				condition = append(condition, bson.E{Key: []string{"$gte", "$lte"}[i], Value: forms[0]})
			}
		}
	}
	if condition == nil {
		return nil
	}
	either = []bson.D{condition, field("$type", slices.DeleteFunc(slices.Clone(scalarTypes), func(t string) bool { return slices.Contains(compared, t) }))}
	if f.Kind == scan.Range && f.On.Type.Category == types.CategoryNumeric { // NaN is above all numbers in SQL, and in no range of MongoDB's
		either = append(either, field("$eq", math.NaN()))
	}
	return either
}

func (c *connector) comparedTypes(f source.Filter) []string {
	switch t := f.On.Type; {
	case f.On.Mod != types.NoMod: // it rounds
	case t == types.Int2 || t == types.Int4 || t == types.Int8:
		return []string{"double", "int", "long", "decimal"}
	case t == types.Numeric: // a double is read by its shortest digits, but compared by all
		return []string{"int", "long", "decimal"}
	case t == types.Float8 && c.layout.IsDeclared(f.On.Name):
		return []string{"double", "int"}
	case t == types.Float8:
		return []string{"double", "int", "long"}
	case t == types.Timestamptz:
		return []string{"date"}
	case t == types.Bool:
		return []string{"bool"}
	case t == types.Text && f.Kind == scan.In: // any collation finds a string equal to itself
		return []string{"string", "objectId"}
	}
	return nil
}

// formsOf returns the BSON values that a value stands for, or nil. A time is rounded down, which keeps all that is in a range.
func formsOf(t *types.Type, value vector.Value) bson.A {
	switch t {
	case types.Bool:
		return bson.A{vector.As[bool](value)}
	case types.Float8:
		if x := vector.As[float64](value); !math.IsNaN(x) {
			return bson.A{x}
		}
	case types.Numeric:
		if n, err := bson.ParseDecimal128(value.Number().String()); err == nil && !n.IsNaN() {
			return bson.A{n}
		}
	case types.Timestamptz:
		if micros := value.Int(); micros > math.MinInt64/2 && micros < math.MaxInt64/2 {
			return bson.A{bson.NewDateTimeFromTime(datetime.ToTime(micros))}
		}
	case types.Text:
		text := string(value.Data)
		if id, err := bson.ObjectIDFromHex(text); err == nil {
			return bson.A{text, id}
		} else if !strings.HasPrefix(text, "[") { // as an array's text does
			return bson.A{text}
		}
	default:
		return bson.A{value.Int()}
	}
	return nil
}
