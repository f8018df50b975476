package debezium

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/google/uuid"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// Reader parses a dataset's messages. It is safe for concurrent use.
type Reader struct {
	dataset *spicepod.Dataset
	layout  *document.Layout
	// prefix starts the names of the connector's parameters.
	prefix   string
	registry *registry
	// decimals says how a string is read in a numeric column if there is no schema.
	decimals string
	// placeholder stands for a value that has not changed, and placeholderUUID is its form in an array of those.
	placeholder, placeholderUUID string

	jsonSchemas cache[*field]
	avroSchemas cache[*avroSchema]
}

// NewReader reads the parameters that start with a prefix, such as "cdc_".
func NewReader(dataset *spicepod.Dataset, params *spicepod.ParamReader, prefix string) (*Reader, error) {
	r := &Reader{dataset: dataset, prefix: prefix, registry: readRegistry(params, prefix),
		decimals:    params.OneOf(prefix+"decimal_handling_mode", "auto", "precise", "string", "double"),
		placeholder: params.Text(prefix+"unavailable_value_placeholder", "__debezium_unavailable_value")}
	id := md5.Sum([]byte(r.placeholder)) // as Java's UUID.nameUUIDFromBytes does
	id[6], id[8] = id[6]&0x0f|0x30, id[8]&0x3f|0x80
	r.placeholderUUID = uuid.UUID(id).String()
	var err error
	r.layout, err = document.NewLayout(dataset, 0, "schema_infer_max_records")
	return r, err
}

// HasRegistry reports whether Avro's schemas can be looked up.
func (r *Reader) HasRegistry() bool { return r.registry != nil }

// Declared returns the columns whose types the dataset gives.
func (r *Reader) Declared() []source.Column { return r.layout.NewSample().Columns() }

// Message reads the key or the value of a Kafka message, which may be nil. No JSON starts as framed Avro does.
func (r *Reader) Message(ctx context.Context, data []byte) (Message, error) {
	if data == nil {
		return Message{}, nil
	} else if !isFramed(data) {
		return r.parseJSON(data)
	}
	m, rest, err := r.decodeFramed(ctx, data, nil)
	if err == nil && len(rest) > 0 {
		err = errEvent("%d bytes follow its Avro value", len(rest))
	}
	return m, err
}

// JSONMessages reads a body that has one, an array of them, or one after another.
func (r *Reader) JSONMessages(body []byte) (messages []Message, _ error) {
	for decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF")))); ; {
		texts := make([]json.RawMessage, 1)
		err := decoder.Decode(&texts[0])
		if errors.Is(err, io.EOF) {
			return messages, nil
		} else if err == nil && texts[0][0] == '[' {
			err = json.Unmarshal(slices.Clone(texts[0]), &texts)
		}
		if err != nil {
			return nil, errEvent("invalid JSON after byte %d: %v", decoder.InputOffset(), err)
		}
		for _, text := range texts {
			m, err := r.parseJSON(text)
			if messages = append(messages, m); err != nil {
				return nil, Within(err, "event %d", len(messages))
			}
		}
	}
}

// Within puts the place of an error before its message.
func Within(err error, format string, args ...any) error {
	e := *pgerror.From(err)
	e.Message = pgerror.New(e.Code, format, args...).Message + ": " + e.Message
	return &e
}

func (r *Reader) parseJSON(data []byte) (Message, error) {
	if m, ok := r.parseAsWritten(data); ok {
		return m, nil
	}
	v, err := document.ParseJSON(data)
	if err != nil {
		return Message{}, errEvent("it is not JSON: %s", pgerror.From(err).Message).WithDetail("%s", pgerror.From(err).Detail)
	}
	schema, payload := member(v, "schema"), member(v, "payload")
	// A key may have a column of either name.
	if !slices.Contains(v.Keys, "payload") || slices.Contains(v.Keys, "op") || payload.Kind != document.Object && payload.Kind != document.Null {
		return Message{value: v}, nil
	}
	return Message{payload, connectField(schema)}, nil
}

// parseAsWritten takes the layout of Kafka Connect's JsonConverter, and parses each schema once: it is most of a message.
func (r *Reader) parseAsWritten(data []byte) (_ Message, ok bool) {
	data, starts := bytes.CutPrefix(data, []byte(`{"schema":`))
	data, ends := bytes.CutSuffix(data, []byte("}"))
	if !starts || !ends {
		return Message{}, false
	}
	text, payload, _ := bytes.Cut(data, []byte(`,"payload":`))
	schema, schemaErr := r.jsonSchemas.get(string(text), func() (*field, error) {
		v, err := document.ParseJSON(text)
		return connectField(v), err
	})
	v, err := document.ParseJSON(payload)
	return Message{v, schema}, schemaErr == nil && err == nil
}

// cachedBytes bounds the keys of a cache, each of which counts for at least entryBytes.
const cachedBytes, entryBytes = 4 << 20, 4 << 10

// cache keeps parsed schemas.
type cache[T any] struct {
	mu      sync.Mutex
	entries map[string]T
	bytes   int
}

func (c *cache[T]) get(key string, load func() (T, error)) (T, error) {
	c.mu.Lock()
	value, found := c.entries[key]
	if c.mu.Unlock(); found {
		return value, nil
	}
	value, err := load()
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || c.bytes > cachedBytes {
		c.entries, c.bytes = map[string]T{}, 0
	}
	c.entries[key], c.bytes = value, c.bytes+max(len(key), entryBytes)
	return value, nil
}
