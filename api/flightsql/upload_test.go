package flightsql

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

type sentMessages struct {
	flight.FlightService_DoPutServer
	messages []*flight.FlightData
}

func (*sentMessages) Context() context.Context { return context.Background() }

func (s *sentMessages) Recv() (message *flight.FlightData, _ error) {
	if len(s.messages) == 0 {
		return nil, io.EOF
	}
	message, s.messages = s.messages[0], s.messages[1:]
	return message, nil
}

// bindParts binds the parameters in a schema's header, a batch's header and its body.
func bindParts(parts [3][]byte) error {
	stream := &sentMessages{messages: []*flight.FlightData{{DataHeader: parts[0]}, {DataHeader: parts[1], DataBody: parts[2]}}}
	handle, err := (&statement{}).encode()
	if err == nil {
		_, err = bind(handle, &upload{stream: stream, ctx: stream.Context()})
	}
	return err
}

func soundParts(t testing.TB) [3][]byte {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "l", Type: arrow.ListOf(arrow.BinaryTypes.String), Metadata: arrow.NewMetadata([]string{"k"}, []string{"v"})},
		{Name: "v", Type: arrow.BinaryTypes.StringView}, {Name: "t", Type: arrow.FixedWidthTypes.Timestamp_ms},
		{Name: "d", Type: &arrow.Decimal128Type{Precision: 5, Scale: 2}}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"l": ["a", null], "v": "more than twelve bytes", "t": 1, "d": "1.5"}]`))
	if err != nil {
		t.Fatal(err)
	}
	first, err := schemaMessage(schema)
	if err != nil {
		t.Fatal(err)
	}
	second, err := recordMessage(record)
	if err != nil {
		t.Fatal(err)
	}
	return [3][]byte{first.DataHeader, second.DataHeader, second.DataBody}
}

// TestDamagedUploads changes each byte in turn. The upload may still be valid, but must not panic or exhaust the memory.
func TestDamagedUploads(t *testing.T) {
	parts := soundParts(t)
	if err := bindParts(parts); err != nil {
		t.Fatal(err)
	}
	for n, part := range parts {
		refused := 0
		for i, was := range part {
			for _, part[i] = range []byte{0, 0x7F, 0xFF} {
				if bindParts(parts) != nil {
					refused++
				}
			}
			part[i] = was
		}
		if refused == 0 {
			t.Errorf("no damage to part %d was noticed", n)
		}
	}
}

func FuzzUpload(f *testing.F) {
	parts := soundParts(f)
	f.Add(parts[0], parts[1], parts[2])
	f.Fuzz(func(t *testing.T, schema, header, body []byte) {
		if err := bindParts([3][]byte{schema, header, body}); err != nil && err.Error() == "" {
			t.Error("the error names no cause")
		}
	})
}
