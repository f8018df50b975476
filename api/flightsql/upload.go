package flightsql

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"pimento/sql/pgerror"
)

// maxUnpackedBytes is the most that one compressed message may become.
const maxUnpackedBytes = 4 * maxMessageBytes

// upload is what a client sends in DoPut.
type upload struct {
	stream  flight.FlightService_DoPutServer
	command []byte
	// first is the message with the descriptor, until the reader has taken its schema.
	first  *flight.FlightData
	reader *flight.Reader
	// ctx ends the wait for a message. failure is why the last one did not come.
	ctx      context.Context
	failure  error
	unpacked boundedAllocator
	headers  headerWalk
}

func newUpload(stream flight.FlightService_DoPutServer) (*upload, error) {
	u := &upload{stream: stream, ctx: stream.Context()}
	first, err := u.receive()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if u.command = first.GetFlightDescriptor().GetCmd(); len(u.command) == 0 {
		return nil, badRequest("DoPut must start with a descriptor that has a Flight SQL command")
	}
	u.first = first
	return u, nil
}

// receive does not wait for ever, since the call may hold locks. The stream's own Recv ends when the call returns.
func (u *upload) receive() (*flight.FlightData, error) {
	var data *flight.FlightData
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = u.stream.Recv()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-u.ctx.Done():
		return nil, context.Cause(u.ctx)
	case <-time.After(idleLimit):
		return nil, pgerror.New(pgerror.QueryCanceled, "the client has sent no data for %v", idleLimit)
	}
}

// Recv implements flight.DataStreamReader. It leaves out messages that have no Arrow data.
func (u *upload) Recv() (data *flight.FlightData, err error) {
	for data, u.first = u.first, nil; len(data.GetDataHeader()) == 0 && u.failure == nil; {
		data, u.failure = u.receive()
	}
	if u.unpacked.used = 0; u.failure == nil && !u.headers.isSound(data.DataHeader) {
		u.failure = badRequest("the header of an Arrow message is damaged, or nests types more than %d deep", maxNesting)
	}
	return data, u.failure
}

func (u *upload) explain(err error) error {
	if u.failure != nil && !errors.Is(u.failure, io.EOF) {
		return u.failure
	} else if u.unpacked.used > maxUnpackedBytes {
		return pgerror.New(pgerror.ProgramLimitExceeded, "a message may unpack to at most %d MiB", maxUnpackedBytes>>20)
	}
	return badRequest("cannot read the Arrow data: %v", err)
}

// readSchema returns one with no fields if the client sends none.
func (u *upload) readSchema() (_ *arrow.Schema, err error) {
	if u.reader, err = flight.NewRecordReader(u, ipc.WithAllocator(&u.unpacked)); err == nil {
		return u.reader.Schema(), nil
	} else if errors.Is(u.failure, io.EOF) {
		return arrow.NewSchema(nil, nil), nil
	}
	return nil, u.explain(err)
}

// next returns a valid record that lasts until the next call, or nil. It follows a schema that has fields.
func (u *upload) next(ctx context.Context) (arrow.RecordBatch, error) {
	if u.ctx = ctx; !u.reader.Next() {
		if err := u.reader.Err(); err != nil || !errors.Is(u.failure, io.EOF) {
			return nil, u.explain(err)
		}
		return nil, nil
	}
	record := u.reader.RecordBatch()
	for i, column := range record.Columns() {
		if int64(column.Len()) != record.NumRows() {
			return nil, badRequest("column %q has %d rows, but its batch has %d", record.ColumnName(i), column.Len(), record.NumRows())
		} else if err := validate(column); err != nil {
			return nil, badRequest("column %q is not valid Arrow data: %v", record.ColumnName(i), err)
		}
	}
	return record, nil
}

func validate(column arrow.Array) (err error) {
	defer func() {
		if r := recover(); r != nil { // some wrong offsets make the validator panic
			err = fmt.Errorf("%v", r)
		}
	}()
	return array.ValidateFull(array.MakeFromData(withNullSlots(column.Data())))
}

// withNullSlots gives arrays of the null type the empty buffer that Arrow's validator expects and its reader leaves out.
func withNullSlots(data arrow.ArrayData) arrow.ArrayData {
	if data.DataType().ID() == arrow.NULL {
		return array.NewNull(data.Len()).Data()
	} else if len(data.Children()) == 0 {
		return data
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = withNullSlots(child)
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// boundedAllocator refuses the sizes that a compressed message only claims. Arrow's reader turns its panic into an error.
type boundedAllocator struct {
	memory.GoAllocator
	used int
}

func (a *boundedAllocator) take(size int) {
	if a.used += min(size, maxUnpackedBytes+1); a.used > maxUnpackedBytes {
		panic("the message is too large")
	}
}

func (a *boundedAllocator) Allocate(size int) []byte {
	a.take(size)
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, b []byte) []byte {
	a.take(size - len(b))
	return a.GoAllocator.Reallocate(size, b)
}
