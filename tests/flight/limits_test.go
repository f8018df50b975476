//go:build integration

package flight

import (
	"crypto/md5"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/tests/server"
)

// put ingests one compressed message into a new table.
func (c client) put(table string, column arrow.Array) error {
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: column.DataType(), Nullable: true}}, nil)
	packed, err := anypb.New(&pb.CommandStatementIngest{Table: table, TableDefinitionOptions: &flightsql.TableDefinitionOptions{
		IfNotExist: flightsql.TableDefinitionOptionsTableNotExistOptionCreate, IfExists: flightsql.TableDefinitionOptionsTableExistsOptionFail}})
	check(c.t, err)
	command, err := proto.Marshal(packed)
	check(c.t, err)
	stream, err := c.Client.Client.DoPut(c.ctx)
	check(c.t, err)
	w := flight.NewRecordWriter(stream, ipc.WithSchema(schema), ipc.WithLZ4())
	w.SetFlightDescriptor(&flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: command})
	_ = w.Write(array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))) // the answer has the reason
	check(c.t, stream.CloseSend())
	_, err = stream.Recv()
	return err
}

func TestLimits(t *testing.T) {
	c := connect(t, server.Start(t))
	padded := func(sql string, length int) string { return sql + strings.Repeat(" ", length-len(sql)) }
	var values strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&values, ", (%d, '%x', '2024-01-01 00:00:00')", i, md5.Sum(fmt.Append(nil, i)))
	}
	long := "SELECT count(*) FROM (VALUES " + values.String()[1:] + ") v"
	prepared, err := c.Prepare(c.ctx, long)
	check(t, err)
	equal(t, c.text(prepared.Execute(c.ctx)), "100000")
	c.expect(padded("SELECT 1", 60<<20), "1")
	fails(t, c.try(padded("SELECT 1", 60<<20+1)), codes.ResourceExhausted, "at most 60 MiB")

	c.exec(padded("CREATE TABLE t ()", 64<<20-200))
	_, err = c.ExecuteUpdate(c.ctx, padded("DROP TABLE t", 64<<20))
	fails(t, err, codes.ResourceExhausted, "larger than max")

	nested := func(depth int) arrow.Array {
		of := arrow.DataType(arrow.PrimitiveTypes.Int32)
		for range depth - 1 {
			of = arrow.StructOf(arrow.Field{Name: "f", Type: of, Nullable: true})
		}
		return array.MakeArrayOfNull(memory.DefaultAllocator, of, 1)
	}
	check(t, c.put("deep", nested(64)))
	fails(t, c.put("deeper", nested(65)), codes.InvalidArgument, "more than 64 deep")

	nulls := func(megabytes int) arrow.Array {
		return array.MakeArrayOfNull(memory.DefaultAllocator, &arrow.FixedSizeBinaryType{ByteWidth: 1 << 20}, megabytes)
	}
	check(t, c.put("large", nulls(255)))
	fails(t, c.put("larger", nulls(257)), codes.ResourceExhausted, "at most 256 MiB")

	for range 1024 {
		_, err := c.BeginTransaction(c.ctx)
		check(t, err)
	}
	_, err = c.BeginTransaction(c.ctx)
	fails(t, err, codes.ResourceExhausted, "at most 1024")
}
