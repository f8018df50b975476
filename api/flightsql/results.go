package flightsql

import (
	"bytes"
	"context"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/metadata"

	"pimento/engine"
	"pimento/engine/cache"
	"pimento/sql/arrowsql"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	formName = "flight"
	// maxBodyBytes keeps a message within the 4 MiB that clients take by default, unless it is a single row.
	maxBodyBytes = 3 << 20
	// holdBytes of a result wait for its statement's end, so that a small one is seen only once it has committed.
	holdBytes = 64 << 10
)

var statusHeaders = func() map[cache.Status]metadata.MD {
	headers := map[cache.Status]metadata.MD{}
	for _, status := range []cache.Status{cache.Hit, cache.Miss, cache.Bypass, cache.Stale} {
		headers[status] = metadata.Pairs("results-cache-status", string(status))
	}
	return headers
}()

func columnsOf(fields []engine.Field) []types.Field {
	columns := make([]types.Field, len(fields))
	for i, field := range fields {
		columns[i] = types.Field{Name: field.Name, Type: field.Type, Mod: field.Mod}
	}
	return columns
}

func schemaOf(columns []types.Field) *arrow.Schema {
	return arrow.NewSchema(arrowsql.Fields(columns), nil)
}

func serialize(schema *arrow.Schema) []byte {
	return flight.SerializeSchema(schema, memory.DefaultAllocator)
}

func toMessage(payload *ipc.Payload) (*flight.FlightData, error) {
	defer payload.Release()
	meta := payload.Meta()
	defer meta.Release()
	var size byteCounter
	if err := payload.SerializeBody(&size); err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(make([]byte, 0, size))
	err := payload.SerializeBody(body)
	return &flight.FlightData{DataHeader: bytes.Clone(meta.Bytes()), DataBody: body.Bytes()}, err
}

type byteCounter int

func (n *byteCounter) Write(p []byte) (int, error) {
	*n += byteCounter(len(p))
	return len(p), nil
}

func recordMessage(record arrow.RecordBatch) (*flight.FlightData, error) {
	payload, err := ipc.GetRecordBatchPayload(record)
	if err != nil {
		return nil, err
	}
	return toMessage(&payload)
}

func schemaMessage(schema *arrow.Schema) (*flight.FlightData, error) {
	return toMessage(new(ipc.GetSchemaPayload(schema, memory.DefaultAllocator)))
}

// encoder turns one result into messages, which share no memory with its batches.
type encoder struct {
	env     *types.Env
	columns []types.Field
	schema  *arrow.Schema
	emit    func(*flight.FlightData) error
}

// newEncoder emits the schema.
func newEncoder(fields []engine.Field, env *types.Env, emit func(*flight.FlightData) error) (*encoder, error) {
	e := &encoder{env: env, columns: columnsOf(fields), emit: emit}
	e.schema = schemaOf(e.columns)
	message, err := schemaMessage(e.schema)
	if err != nil {
		return nil, err
	}
	return e, emit(message)
}

func (e *encoder) write(batch *vector.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	if batch.Rows == 1 || variableBytes(batch) <= maxBodyBytes {
		record, err := arrowsql.ToRecord(e.env, e.schema, e.columns, batch)
		if err != nil {
			return err
		}
		message, err := recordMessage(record)
		if err != nil {
			return err
		} else if batch.Rows == 1 || len(message.DataBody) <= maxBodyBytes {
			return e.emit(message)
		}
	}
	var half vector.Batch
	half.Slice(batch, 0, batch.Rows/2)
	if err := e.write(&half); err != nil {
		return err
	}
	half.Slice(batch, batch.Rows/2, batch.Rows)
	return e.write(&half)
}

// variableBytes saves encoding a batch that is plainly too large.
func variableBytes(batch *vector.Batch) (size int) {
	for _, v := range batch.Columns {
		for row := 0; row < batch.Rows && v.Kind.HasViews(); row++ {
			if !v.IsNull(row) {
				size += len(v.Bytes(row))
			}
		}
	}
	return size
}

// encodedResult is a cached result as messages, and its schema as a FlightInfo has it.
type encodedResult struct {
	schema   []byte
	messages []*flight.FlightData
}

// resultStream is the engine.EncodedResults of DoGet.
type resultStream struct {
	outcome
	stream  flight.FlightService_DoGetServer
	request *engine.Request
	// repeats is set if one statement runs many times, for one result.
	repeats bool

	encoder   *encoder
	held      []*flight.FlightData
	heldBytes int
	isFlowing bool
}

func errManyResults() error {
	return pgerror.New(pgerror.FeatureNotSupported, "only one statement of a call may return rows")
}

func (r *resultStream) Start(fields []engine.Field, env *types.Env) (err error) {
	switch {
	case r.encoder != nil && r.repeats:
		r.encoder.env = env
	case r.held != nil || r.isFlowing:
		err = errManyResults()
	default:
		r.encoder, err = newEncoder(fields, env, r.send)
	}
	return err
}

func (r *resultStream) Rows(batch *vector.Batch) error { return r.encoder.write(batch) }

func (r *resultStream) send(message *flight.FlightData) error {
	if r.isFlowing {
		return r.sendInStatement(message)
	}
	if r.held, r.heldBytes = append(r.held, message), r.heldBytes+len(message.DataBody); r.heldBytes < holdBytes {
		return nil
	}
	return r.flushBy(r.sendInStatement)
}

// sendInStatement does not let a client that has stopped reading keep its statement from being
// cancelled. gRPC has no deadline for a Send, but one that is abandoned ends with the call.
func (r *resultStream) sendInStatement(message *flight.FlightData) error {
	ctx, sent := r.encoder.env.Context, make(chan error, 1)
	go func() { sent <- r.stream.Send(message) }()
	select {
	case err := <-sent:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(idleLimit):
		return pgerror.New(pgerror.QueryCanceled, "canceling statement, since the client has read none of its result for %v", idleLimit)
	}
}

// flush sends what is held. A statement that returns no rows has a schema with no fields.
func (r *resultStream) flush() error { return r.flushBy(r.stream.Send) }

func (r *resultStream) flushBy(send func(*flight.FlightData) error) error {
	if r.isFlowing {
		return nil
	} else if r.held == nil {
		if err := r.Start(nil, nil); err != nil {
			return err
		}
	}
	held := r.held
	if r.isFlowing, r.held = true, nil; r.request.Status != "" {
		if err := r.stream.SetHeader(statusHeaders[r.request.Status]); err != nil {
			return err
		}
	}
	for _, message := range held {
		if err := send(message); err != nil {
			return err
		}
	}
	return nil
}

func (r *resultStream) Form() string {
	if r.repeats {
		return ""
	}
	return formName
}

func (r *resultStream) Encode(fields []engine.Field, batches []*vector.Batch, env *types.Env) (form any, size int, err error) {
	encoded := &encodedResult{}
	e, err := newEncoder(fields, env, func(message *flight.FlightData) error {
		encoded.messages = append(encoded.messages, message)
		size += int(unsafe.Sizeof(*message)) + cap(message.DataHeader) + cap(message.DataBody)
		return nil
	})
	for i := 0; i < len(batches) && err == nil; i++ {
		err = e.write(batches[i])
	}
	if err != nil {
		return nil, 0, err
	}
	encoded.schema = serialize(e.schema)
	return encoded, size + cap(encoded.schema), nil
}

func (r *resultStream) SendEncoded(_ []engine.Field, form any) error {
	if r.held != nil || r.isFlowing {
		return errManyResults()
	}
	r.held = form.(*encodedResult).messages
	return r.flush()
}
