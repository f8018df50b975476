package debezium

import (
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	scaleKey, precisionKey = "scale", "connect.decimal.precision"
	// sourceTypeKey is there if Debezium has column.propagate.source.type.
	sourceTypeKey = "__debezium.source.column.type"
)

// field is a schema of Kafka Connect's.
type field struct {
	// kind is its type, such as int32, and encoding the end of its name, such as MicroTime, if that is one of Debezium's or Connect's.
	kind, encoding string
	parameters     map[string]string
	// items is an array's or a map's.
	items *field
	// names and members are a struct's.
	names   []string
	members map[string]*field
	// isImplied is set if it is not an event's, but what Debezium would give a column's type. isGuess is set if that leaves a time's unit open.
	isImplied, isGuess bool
}

func encodingOf(name string) string {
	for _, prefix := range []string{"io.debezium.time.", "io.debezium.data.", "org.apache.kafka.connect.data."} {
		if encoding, ok := strings.CutPrefix(name, prefix); ok {
			return encoding
		}
	}
	return ""
}

func (f *field) add(name string, member *field) {
	if f.members == nil {
		f.members = map[string]*field{}
	}
	if member != nil {
		f.names, f.members[name] = append(f.names, name), member
	}
}

func (f *field) member(name string) *field {
	if f == nil {
		return nil
	}
	return f.members[name]
}

// connectField reads a schema as JsonConverter writes it, or returns nil.
func connectField(v document.Value) *field {
	if v.Kind != document.Object {
		return nil
	}
	f := &field{kind: member(v, "type").Text, encoding: encodingOf(member(v, "name").Text), parameters: map[string]string{}}
	parameters := member(v, "parameters")
	for i, key := range parameters.Keys {
		f.parameters[key] = parameters.Items[i].Text
	}
	if f.items = connectField(member(v, "items")); f.kind == "map" {
		f.items = connectField(member(v, "values"))
	}
	for _, item := range member(v, "fields").Items {
		f.add(member(item, "field").Text, connectField(item))
	}
	return f
}

var kindTypes = map[string]*types.Type{"boolean": types.Bool, "int8": types.Int2, "int16": types.Int2, "int32": types.Int4, "int64": types.Int8,
	"float": types.Float4, "float32": types.Float4, "double": types.Float8, "float64": types.Float8, "string": types.Text, "bytes": types.Bytea}

var encodingTypes = map[string]*types.Type{"Decimal": types.Numeric, "VariableScaleDecimal": types.Numeric, "Json": types.JSONB, "Uuid": types.UUID, "Bits": types.Varbit}

// columnType is jsonb for a struct, a map and an array of arrays.
func (f *field) columnType() (_ *types.Type, mod int32) {
	if t := timeEncodings[f.encoding].Type; t != nil {
		return t, types.NoMod
	}
	precision, _ := strconv.Atoi(f.parameters[precisionKey]) // 0 is none
	scale, _ := strconv.Atoi(f.parameters[scaleKey])
	switch t := encodingTypes[f.encoding]; {
	case f.encoding == "Decimal" && precision > 0 && precision <= maxPrecision && scale >= -maxPrecision && scale <= maxPrecision:
		return t, types.NumericMod(precision, scale)
	case t != nil:
		return t, types.NoMod
	case f.kind == "string" && slices.Contains([]string{"NUMERIC", "DECIMAL"}, strings.ToUpper(f.parameters[sourceTypeKey])):
		return types.Numeric, types.NoMod
	case kindTypes[f.kind] != nil:
		return kindTypes[f.kind], types.NoMod
	case f.kind == "array" && f.items != nil && f.items.kind != "array":
		element, mod := f.items.columnType()
		return element.Array, mod
	}
	return types.JSONB, types.NoMod
}

// implied returns the schema that Debezium's defaults give a type. declared is its name in the pod, which may have one of Arrow's units.
func implied(t *types.Type, mod int32, declared string) *field {
	f, declared := &field{isImplied: true}, strings.ToLower(declared)
	unit := "Micro"
	switch {
	case strings.Contains(declared, "(nano") || strings.Contains(declared, "(ns"):
		unit = "Nano"
	case strings.Contains(declared, "(milli") || strings.Contains(declared, "(ms") || mod >= 0 && mod <= 3:
		unit = ""
	case strings.Contains(declared, "(s"):
		unit = "Second"
	default:
		f.isGuess = !strings.Contains(declared, "(") && mod == types.NoMod
	}
	switch t {
	case types.Date:
		f.encoding = "Date"
	case types.Time:
		f.encoding = unit + "Time"
	case types.Timestamp, types.Timestamptz:
		f.encoding = unit + "Timestamp"
	case types.Interval:
		f.encoding = "MicroDuration"
	case types.Bytea:
		f.kind = "bytes"
	case types.Bit:
		f.encoding, f.parameters = "Bits", map[string]string{"length": strconv.Itoa(int(max(mod, 1)))}
	case types.Varbit:
		f.encoding = "Bits"
	case types.JSON, types.JSONB:
		if declared != "" {
			f.encoding = "Json"
		}
	case types.Numeric:
		if f.encoding = "VariableScaleDecimal"; mod != types.NoMod {
			precision, scale := types.SplitNumericMod(mod)
			f.encoding, f.parameters = "Decimal", map[string]string{scaleKey: strconv.Itoa(scale), precisionKey: strconv.Itoa(precision)}
		}
	default:
		if t.Element != nil {
			f.kind, f.items = "array", implied(t.Element, mod, declared)
		}
	}
	return f
}

// Columns returns those of the schema of an event that HasSchema, in the types that the dataset declares, and then any other that it declares.
func (r *Reader) Columns(e *Event) ([]source.Column, error) {
	schema, declared := e.rowSchema(), r.Declared()
	if len(schema.names) == 0 {
		return nil, pgerror.Unsupported("an event whose row is not a struct, as those of MongoDB are not,")
	}
	columns, names := make([]source.Column, len(schema.names)), make([]string, len(schema.names))
	for i, name := range schema.names {
		names[i] = document.ColumnName(name)
		columns[i].Name = names[i]
		columns[i].Type, columns[i].Mod = schema.members[name].columnType()
	}
	for _, c := range declared {
		if i := files.FindColumn(names, c.Name); i >= 0 {
			columns[i].Type, columns[i].Mod = c.Type, c.Mod
		} else {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// Sample infers columns from events that have no schema.
type Sample struct {
	reader *Reader
	sample *document.Sample
}

// NewSample returns one that is empty.
func (r *Reader) NewSample() Sample { return Sample{r, r.layout.NewSample()} }

// Add takes an event that HasRow.
func (s Sample) Add(e *Event) error {
	row := e.after.value
	row.Items = slices.Clone(row.Items)
	for i := range row.Items {
		if s.reader.isPlaceholder(&row.Items[i]) {
			row.Items[i] = document.Value{}
		}
	}
	return s.sample.Add(row)
}

// Columns returns those of the events, and then any other that the dataset declares.
func (s Sample) Columns() []source.Column { return s.sample.Columns() }

// explains reports whether a schema says how to read a value as a type. A plain number does not say what time it is, nor plain bytes what decimal.
func (f *field) explains(t *types.Type) bool {
	switch {
	case f.encoding != "":
		return true
	case f.items != nil && t.Element != nil:
		return f.items.explains(t.Element)
	case f.kind == "bytes":
		return t != types.Numeric
	case f.kind == "string":
		return t != types.JSON && t != types.JSONB
	}
	return t.Category != types.CategoryDatetime && t != types.Interval
}
