package debezium

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/avro"

	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
)

// frameBytes is the length of the zero and the schema's ID with which Confluent's wire format starts.
const frameBytes = 5

func isFramed(data []byte) bool { return len(data) >= frameBytes && data[0] == 0 }

type avroSchema struct {
	codec *avro.Schema
	field *field
}

func parseAvroSchema(text string) (*avroSchema, error) {
	// A custom type without a decoder leaves a logical type as it is written, which is how JSON has it.
	options := []avro.SchemaOpt{avro.WithLaxNames(nil)}
	for name := range avroLogicalTypes {
		options = append(options, avro.CustomType{LogicalType: name})
	}
	codec, err := avro.Parse(text, options...)
	if err != nil {
		return nil, errEvent("invalid Avro schema: %v", err)
	}
	return &avroSchema{codec, avroField(codec.Root().ExpandReferences())}, nil
}

// CheckAvroSchema fails unless a text is one.
func CheckAvroSchema(text string) error {
	_, err := parseAvroSchema(text)
	return err
}

// AvroMessages reads a body that has one after another. Given a schema, they need not be in Confluent's wire format.
func (r *Reader) AvroMessages(ctx context.Context, body []byte, schemaText string) ([]Message, error) {
	var given *avroSchema
	framed := func(data []byte) (Message, []byte, error) { return r.decodeFramed(ctx, data, given) }
	if schemaText == "" {
		return eachMessage(body, framed)
	}
	given, err := r.avroSchemas.get("text "+schemaText, func() (*avroSchema, error) { return parseAvroSchema(schemaText) })
	if err != nil {
		return nil, err
	}
	// A bare event also starts with zero if "before" is null.
	messages, err := eachMessage(body, given.decode)
	if isFramed(body) && (err != nil || slices.ContainsFunc(messages, isNoChange)) {
		if others, framedErr := eachMessage(body, framed); framedErr == nil || body[1] == 0 {
			return others, framedErr
		}
	}
	return messages, err
}

func isNoChange(m Message) bool {
	e, err := m.Event()
	return err != nil || e.Op == Tombstone
}

func eachMessage(body []byte, decode func([]byte) (Message, []byte, error)) (messages []Message, _ error) {
	for len(body) > 0 {
		m, rest, err := decode(body)
		if err == nil && len(rest) == len(body) {
			err = errEvent("its Avro schema is not that of a change event")
		}
		if messages, body = append(messages, m), rest; err != nil {
			return nil, Within(err, "event %d", len(messages))
		}
	}
	return messages, nil
}

// decodeFramed uses a schema, which may be nil, only if there is no registry.
func (r *Reader) decodeFramed(ctx context.Context, data []byte, schema *avroSchema) (_ Message, rest []byte, err error) {
	switch {
	case r.registry == nil && schema == nil:
		return Message{}, nil, errEvent("there is no schema by which to read it as Avro").WithHint("Set %sschema_registry_url.", r.prefix)
	case !isFramed(data):
		return Message{}, nil, errEvent("it is not in Confluent's wire format, which starts with a zero and the ID of a schema")
	case r.registry != nil:
		id := strconv.FormatUint(uint64(binary.BigEndian.Uint32(data[1:])), 10)
		if schema, err = r.avroSchemas.get(id, func() (*avroSchema, error) {
			text, err := r.registry.schema(ctx, id)
			if err != nil {
				return nil, err
			}
			return parseAvroSchema(text)
		}); err != nil {
			return Message{}, nil, err
		}
	}
	return schema.decode(data[frameBytes:])
}

func (s *avroSchema) decode(data []byte) (_ Message, rest []byte, err error) {
	var v any
	if rest, err = s.codec.Decode(data, &v); err != nil {
		return Message{}, nil, errEvent("it is not Avro of its schema: %v", err)
	}
	value := avroValue(v, &err)
	return Message{value, s.field}, rest, err
}

// avroValue sets failure for a logical type that Kafka Connect does not write.
func avroValue(v any, failure *error) (out document.Value) {
	switch v := v.(type) {
	case nil:
	case bool:
		return document.BoolOf(v)
	case int32:
		return document.IntegerOf(int64(v))
	case int64:
		return document.IntegerOf(v)
	case float32: // by its own shortest digits
		x, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64)
		return document.FloatOf(x)
	case float64:
		return document.FloatOf(v)
	case string:
		return document.StringOf(v)
	case []byte:
		return document.Value{Kind: document.Binary, Text: string(v)}
	case []any:
		out.Kind = document.Array
		for _, item := range v {
			out.Items = append(out.Items, avroValue(item, failure))
		}
	case map[string]any:
		out.Kind = document.Object
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out.Set(key, avroValue(v[key], failure))
		}
	default:
		*failure = pgerror.Unsupported("a value of Avro's logical type duration or big-decimal")
	}
	return out
}

// These have Kafka Connect's names for Avro's types and logical types.
var (
	avroTypes = map[string]string{"boolean": "boolean", "int": "int32", "long": "int64", "float": "float", "double": "double", "string": "string", "enum": "string",
		"bytes": "bytes", "fixed": "bytes", "array": "array", "map": "map", "record": "struct"}
	avroLogicalTypes = map[string]string{"decimal": "Decimal", "uuid": "Uuid", "date": "Date", "time-millis": "Time", "time-micros": "MicroTime",
		"timestamp-millis": "Timestamp", "timestamp-micros": "MicroTimestamp", "timestamp-nanos": "NanoTimestamp",
		"local-timestamp-millis": "Timestamp", "local-timestamp-micros": "MicroTimestamp", "local-timestamp-nanos": "NanoTimestamp"}
)

func avroField(node *avro.SchemaNode) *field {
	if branches := slices.DeleteFunc(slices.Clone(node.Branches), func(b avro.SchemaNode) bool { return b.Type == "null" }); len(branches) == 1 {
		return avroField(&branches[0])
	}
	f := &field{kind: avroTypes[node.Type], parameters: map[string]string{}}
	if narrow, _ := node.Props["connect.type"].(string); narrow == "int8" || narrow == "int16" {
		f.kind = narrow
	}
	parameters, _ := node.Props["connect.parameters"].(map[string]any)
	for key, value := range parameters {
		f.parameters[key] = fmt.Sprint(value)
	}
	if name, ok := node.Props["connect.name"].(string); ok {
		f.encoding = encodingOf(name)
	} else if f.encoding = encodingOf(node.Namespace + "." + node.Name); node.OkLogicalType() {
		f.encoding = avroLogicalTypes[node.LogicalType]
	}
	if f.encoding == "Decimal" && f.parameters[scaleKey] == "" {
		f.parameters[scaleKey], f.parameters[precisionKey] = strconv.Itoa(node.Scale), strconv.Itoa(node.Precision)
	}
	switch f.kind {
	case "array":
		f.items = avroField(node.Items)
	case "map":
		f.items = avroField(node.Values)
	}
	for i := range node.Fields {
		f.add(node.Fields[i].Name, avroField(&node.Fields[i].Type))
	}
	return f
}
