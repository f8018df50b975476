package dynamodb

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/sql/scan"
	sqltypes "pimento/sql/types"
	"pimento/sql/vector"
)

// These keep within DynamoDB's limits: 4 KB of an expression, 100 values of an IN, 38 digits, and 1 KB of a sort key.
const (
	maxListed, maxValues, maxProjected = 100, 80, 400
	maxDigits, maxKeyBytes             = 38, 1024
)

const partitionValue = ":partition"

// selection is what DynamoDB is asked. It keeps at least the items that a request's filters do.
// Names and values travel beside the expressions, and are nil if there are none.
type selection struct {
	// partitions, unless it is nil, has those to query in place of a scan.
	partitions                            []types.AttributeValue
	keyConditions, conditions, projection []string
	names                                 map[string]string
	values                                item
}

func newSelection(t *table, request *source.Request) *selection {
	s := &selection{}
	filters := slices.DeleteFunc(slices.Clone(request.Filters), func(f source.Filter) bool { return scalarOf(f.On) == "" })
	on := func(part int) func(source.Filter) bool {
		return func(f source.Filter) bool {
			return part < len(t.key) && f.On.Name == t.key[part] && scalarOf(f.On) == t.keyTypes[f.On.Name]
		}
	}
	for _, f := range filters {
		if on(0)(f) && s.partitions == nil {
			s.partitions = listed(f)
		}
	}
	if s.partitions != nil {
		s.keyConditions = []string{s.name(t.key[0]) + " = " + partitionValue}
	}
	for _, f := range filters {
		switch {
		case len(s.values) >= maxValues:
		case s.partitions == nil || !slices.Contains(t.key, f.On.Name):
			if comparison := s.compare(f); comparison != "" { // a value of another type is read, to be converted or refused
				name, scalar := s.name(f.On.Name), s.value(&types.AttributeValueMemberS{Value: string(scalarOf(f.On))})
				s.conditions = append(s.conditions, fmt.Sprintf("(attribute_exists(%s) AND NOT attribute_type(%[1]s, %s) OR %s)", name, scalar, comparison))
			}
		case on(1)(f) && len(s.keyConditions) == 1 && len(f.Values) <= 1: // a query takes one condition on its sort key, and no IN
			if comparison := s.compare(f); comparison != "" {
				s.keyConditions = append(s.keyConditions, comparison)
			}
		}
	}
	if len(request.Columns) <= maxProjected && !slices.ContainsFunc(request.Columns, func(c source.Column) bool { return !document.IsField(c.Name) }) {
		for _, c := range request.Columns {
			if name := s.name(c.Name); !slices.Contains(s.projection, name) {
				s.projection = append(s.projection, name)
			}
		}
		if name := s.name(t.key[0]); !slices.Contains(s.projection, name) { // so that no item is empty
			s.projection = append(s.projection, name)
		}
	}
	return s
}

// scalarOf returns the type whose values compare as a column's do, or "". Strings compare by their bytes on both sides.
func scalarOf(c source.Column) types.ScalarAttributeType {
	if c.Mod != sqltypes.NoMod || !document.IsField(c.Name) {
		return ""
	}
	switch c.Type {
	case sqltypes.Text:
		return types.ScalarAttributeTypeS
	case sqltypes.Numeric, sqltypes.Int8, sqltypes.Int4, sqltypes.Int2:
		return types.ScalarAttributeTypeN
	}
	return ""
}

// attributeOf returns nil for NULL, and for a value that DynamoDB might refuse.
func attributeOf(c source.Column, value vector.Value) types.AttributeValue {
	switch {
	case value.IsNull():
	case c.Type == sqltypes.Text:
		if len(value.Data) > 0 && len(value.Data) <= maxKeyBytes {
			return &types.AttributeValueMemberS{Value: string(value.Data)}
		}
	case c.Type == sqltypes.Numeric:
		if text := value.Number().Trimmed().String(); len(text) <= maxDigits && !strings.ContainsAny(text, "NI") { // NaN, Infinity
			return &types.AttributeValueMemberN{Value: text}
		}
	default:
		return &types.AttributeValueMemberN{Value: strconv.FormatInt(value.Int(), 10)}
	}
	return nil
}

// listed returns the values of an IN, or nil.
func listed(f source.Filter) (list []types.AttributeValue) {
	for _, value := range f.Values {
		list = append(list, attributeOf(f.On, value))
	}
	if f.Kind != scan.In || len(list) > maxListed || slices.Contains(list, nil) {
		return nil
	}
	return list
}

// compare returns "" for a filter that it cannot write.
func (s *selection) compare(f source.Filter) string {
	if list := listed(f); len(list) == 1 {
		return s.name(f.On.Name) + " = " + s.value(list[0])
	} else if list != nil {
		var values []string
		for _, value := range list {
			values = append(values, s.value(value))
		}
		return s.name(f.On.Name) + " IN (" + strings.Join(values, ", ") + ")"
	}
	switch low, high := attributeOf(f.On, f.Low), attributeOf(f.On, f.High); {
	case f.Kind != scan.Range:
	case low != nil && high != nil && isOrdered(f): // DynamoDB refuses an empty range
		return s.name(f.On.Name) + " BETWEEN " + s.value(low) + " AND " + s.value(high)
	case low != nil:
		return s.name(f.On.Name) + " >= " + s.value(low)
	case high != nil:
		return s.name(f.On.Name) + " <= " + s.value(high)
	}
	return ""
}

func isOrdered(f source.Filter) bool {
	switch f.On.Type {
	case sqltypes.Text:
		return string(f.Low.Data) <= string(f.High.Data)
	case sqltypes.Numeric:
		return f.Low.Number().Compare(f.High.Number()) <= 0
	}
	return f.Low.Int() <= f.High.Int()
}

func (s *selection) name(attribute string) string {
	for placeholder, name := range s.names {
		if name == attribute {
			return placeholder
		}
	}
	if s.names == nil {
		s.names = map[string]string{}
	}
	placeholder := "#n" + strconv.Itoa(len(s.names))
	s.names[placeholder] = attribute
	return placeholder
}

func (s *selection) value(value types.AttributeValue) string {
	if s.values == nil {
		s.values = item{}
	}
	placeholder := ":v" + strconv.Itoa(len(s.values))
	s.values[placeholder] = value
	return placeholder
}

func joined(parts []string, separator string) *string {
	if parts == nil {
		return nil
	}
	return new(strings.Join(parts, separator))
}

var namePlaceholder = regexp.MustCompile(`#n\d+`)

func (s *selection) explain(table string) string {
	text := "Scan " + table
	if s.partitions != nil {
		text = "Query " + table + " KEY " + *joined(s.keyConditions, " AND ")
	}
	if s.conditions != nil {
		text += " FILTER " + *joined(s.conditions, " AND ")
	}
	if s.projection != nil {
		text += " PROJECT " + *joined(s.projection, ", ")
	}
	return namePlaceholder.ReplaceAllStringFunc(text, func(placeholder string) string { return s.names[placeholder] })
}
