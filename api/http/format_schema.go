package http

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"pimento/engine"
	"pimento/sql/arrowsql"
	"pimento/sql/json"
	"pimento/sql/types"
)

// arrowSpellings is how Arrow's Rust library writes in JSON the types that arrowsql uses.
var arrowSpellings = map[arrow.Type]string{
	arrow.BOOL:                    `"Boolean"`,
	arrow.INT16:                   `"Int16"`,
	arrow.INT32:                   `"Int32"`,
	arrow.INT64:                   `"Int64"`,
	arrow.UINT32:                  `"UInt32"`,
	arrow.FLOAT32:                 `"Float32"`,
	arrow.FLOAT64:                 `"Float64"`,
	arrow.BINARY:                  `"Binary"`,
	arrow.DATE32:                  `"Date32"`,
	arrow.TIME64:                  `{"Time64":"Microsecond"}`,
	arrow.INTERVAL_MONTH_DAY_NANO: `{"Interval":"MonthDayNano"}`,
}

func arrowFields(fields []engine.Field) []arrow.Field {
	columns := make([]types.Field, len(fields))
	for i, name := range distinctNames(fields) {
		columns[i] = types.Field{Name: name, Type: fields[i].Type, Mod: fields[i].Mod}
	}
	return arrowsql.Fields(columns)
}

// appendArrowFields writes fields as the envelope's schema has them.
func appendArrowFields(dst []byte, fields ...arrow.Field) []byte {
	for i, field := range fields {
		name, _ := field.Metadata.GetValue(arrowsql.TypeNameKey)
		dst = json.AppendQuoted(append(appendComma(dst, i > 0), `{"name":`...), []byte(field.Name))
		dst = appendArrowType(append(dst, `,"data_type":`...), field.Type, name)
		dst = append(dst, `,"nullable":true,"dict_id":0,"dict_is_ordered":false,"metadata":{`...)
		if name == types.JSON.Name || name == types.JSONB.Name {
			dst = append(dst, `"ARROW:extension:name":"arrow.json"`...)
		}
		dst = append(dst, "}}"...)
	}
	return dst
}

// appendArrowType departs from Flight SQL's types only where JSON does: any numeric is a number, and a uuid is a string.
func appendArrowType(dst []byte, t arrow.DataType, sqlName string) []byte {
	switch t := t.(type) {
	case *arrow.ListType:
		return append(appendArrowFields(append(dst, `{"List":`...), t.ElemField()), '}')
	case *arrow.StructType:
		return append(appendArrowFields(append(dst, `{"Struct":[`...), t.Fields()...), "]}"...)
	case arrow.DecimalType:
		return fmt.Appendf(dst, `{"Decimal%d":[%d,%d]}`, t.BitWidth(), t.GetPrecision(), t.GetScale())
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return append(dst, `{"Timestamp":["Microsecond",null]}`...)
		}
		return fmt.Appendf(dst, `{"Timestamp":["Microsecond",%q]}`, t.TimeZone)
	}
	if spelling, ok := arrowSpellings[t.ID()]; ok {
		return append(dst, spelling...)
	} else if sqlName == types.Numeric.Name {
		return append(dst, `{"Decimal256":[76,38]}`...)
	}
	return append(dst, `"Utf8"`...)
}

// asName turns the JSON of a type that has no fields into its name.
var asName = strings.NewReplacer(`{"`, "", `":[`, "(", `":"`, "(", `]}`, ")", `"}`, ")", `"Microsecond"`, "µs", "Microsecond", "µs", ",null", "", ",", ", ")

// arrowTypeName is the type that appendArrowType writes, as Arrow's Rust library shows it to people.
func arrowTypeName(field arrow.Field) string {
	switch t := field.Type.(type) {
	case *arrow.ListType:
		return "List(" + arrowTypeName(t.ElemField()) + ")"
	case *arrow.StructType:
		var members []string
		for _, member := range t.Fields() {
			members = append(members, fmt.Sprintf("%q: %s", member.Name, arrowTypeName(member)))
		}
		return "Struct(" + strings.Join(members, ", ") + ")"
	}
	sqlName, _ := field.Metadata.GetValue(arrowsql.TypeNameKey)
	return strings.Trim(asName.Replace(string(appendArrowType(nil, field.Type, sqlName))), `"`)
}
