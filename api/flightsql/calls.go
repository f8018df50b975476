package flightsql

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// maxEchoBytes is the longest descriptor that a FlightInfo repeats.
const maxEchoBytes = 64 << 10

// isPacked tells a protobuf Any from SQL: it starts with field 1, the length of the type's URL, and that URL.
func isPacked(data []byte) bool {
	return len(data) > 2 && data[0] == 0x0A && bytes.HasPrefix(data[2:], []byte("type.googleapis.com/"))
}

func unpack(data []byte) (proto.Message, error) {
	var packed anypb.Any
	if err := proto.Unmarshal(data, &packed); err != nil {
		return nil, badRequest("cannot read the command: %v", err)
	}
	command, err := packed.UnmarshalNew()
	if err != nil {
		return nil, badRequest("cannot read the command %q: %v", packed.TypeUrl, err)
	}
	return command, nil
}

func unsupportedCommand(command proto.Message) error {
	return pgerror.Unsupported("%s in this call", command.ProtoReflect().Descriptor().Name())
}

// readCommand reads a ticket or a descriptor's command. It is either a statement or a question about the catalog.
func readCommand(data []byte) (*statement, *listing, error) {
	if isHandle(data) {
		st, err := decodeStatement(data)
		return st, nil, err
	} else if !isPacked(data) {
		return &statement{sql: string(data)}, nil, nil
	}
	command, err := unpack(data)
	if err != nil {
		return nil, nil, err
	}
	switch command := command.(type) {
	case *pb.CommandStatementQuery:
		return &statement{sql: command.Query, transaction: string(command.TransactionId)}, nil, nil
	case *pb.CommandPreparedStatementQuery:
		st, err := decodeStatement(command.PreparedStatementHandle)
		return st, nil, err
	}
	l, err := newListing(command)
	return nil, l, err
}

// readDescriptor takes a path for the name of a table.
func readDescriptor(descriptor *flight.FlightDescriptor) (*statement, *listing, error) {
	if descriptor.Type == flight.DescriptorPATH {
		return &statement{sql: "TABLE " + quoteAll(descriptor.Path, ".")}, nil, nil
	}
	return readCommand(descriptor.Cmd)
}

func quoteAll(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = parse.QuoteIdentifier(name)
	}
	return strings.Join(quoted, separator)
}

// GetFlightInfo returns a result's schema and its one ticket.
func (c *call) GetFlightInfo(_ context.Context, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	st, l, err := readDescriptor(descriptor)
	if err != nil {
		return nil, err
	}
	info, ticket := &flight.FlightInfo{TotalRecords: -1, TotalBytes: -1}, descriptor.Cmd
	if l != nil {
		info.Schema = serialize(l.schema)
	} else if info.Schema, ticket, err = c.plan(st); err != nil {
		return nil, err
	}
	if len(descriptor.Cmd) <= maxEchoBytes {
		info.FlightDescriptor = descriptor
	}
	info.Endpoint = []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: ticket}}}
	return info, nil
}

// PollFlightInfo is complete at once.
func (c *call) PollFlightInfo(ctx context.Context, descriptor *flight.FlightDescriptor) (*flight.PollInfo, error) {
	info, err := c.GetFlightInfo(ctx, descriptor)
	if err != nil {
		return nil, err
	}
	return &flight.PollInfo{Info: info, Progress: new(1.0)}, nil
}

// GetSchema runs nothing.
func (c *call) GetSchema(_ context.Context, descriptor *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	st, l, err := readDescriptor(descriptor)
	if err != nil {
		return nil, err
	} else if l != nil {
		return &flight.SchemaResult{Schema: serialize(l.schema)}, nil
	}
	d, err := c.describe(st)
	return &flight.SchemaResult{Schema: d.schema}, err
}

// DoGet sends a result.
func (c *call) DoGet(ticket *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	st, l, err := readCommand(ticket.Ticket)
	if err != nil {
		return err
	} else if l != nil {
		return l.send(c, stream)
	}
	return c.query(st, stream)
}

// DoPut takes updates, parameters and rows to ingest.
func (c *call) DoPut(stream flight.FlightService_DoPutServer) error {
	u, err := newUpload(stream)
	if err != nil {
		return err
	}
	command, err := unpack(u.command)
	if err != nil {
		return err
	}
	var count int64
	var answer proto.Message
	switch command := command.(type) {
	case *pb.CommandStatementUpdate:
		count, err = c.update(&statement{sql: command.Query, transaction: string(command.TransactionId)})
	case *pb.CommandPreparedStatementUpdate:
		count, err = c.updatePrepared(command.PreparedStatementHandle, u)
	case *pb.CommandStatementIngest:
		count, err = c.ingest(command, u)
	case *pb.CommandPreparedStatementQuery:
		answer, err = bind(command.PreparedStatementHandle, u)
	default:
		err = unsupportedCommand(command)
	}
	if err != nil {
		return err
	} else if answer == nil {
		answer = &pb.DoPutUpdateResult{RecordCount: count}
	}
	encoded, err := proto.Marshal(answer)
	if err != nil {
		return err
	}
	return stream.Send(&flight.PutResult{AppMetadata: encoded})
}

var actions = []string{flightsql.CreatePreparedStatementActionType, flightsql.ClosePreparedStatementActionType,
	flightsql.BeginTransactionActionType, flightsql.EndTransactionActionType, flightsql.BeginSavepointActionType, flightsql.EndSavepointActionType}

// ListActions names what DoAction takes.
func (*call) ListActions(_ *flight.Empty, stream flight.FlightService_ListActionsServer) (err error) {
	for i := 0; i < len(actions) && err == nil; i++ {
		err = stream.Send(&flight.ActionType{Type: actions[i]})
	}
	return err
}

// DoAction prepares statements and controls transactions.
func (c *call) DoAction(action *flight.Action, stream flight.FlightService_DoActionServer) error {
	if !slices.Contains(actions, action.Type) {
		return pgerror.Unsupported("the action %q", action.Type)
	}
	request, err := unpack(action.Body)
	if err != nil {
		return err
	}
	answer, err := c.act(request)
	if err != nil || answer == nil {
		return err
	}
	packed, err := anypb.New(answer)
	if err != nil {
		return err
	}
	body, err := proto.Marshal(packed)
	if err != nil {
		return err
	}
	return stream.Send(&flight.Result{Body: body})
}

func (c *call) act(request proto.Message) (proto.Message, error) {
	switch request := request.(type) {
	case *pb.ActionCreatePreparedStatementRequest:
		return c.prepare(request)
	case *pb.ActionClosePreparedStatementRequest:
		return nil, nil // the server holds nothing of it
	case *pb.ActionBeginTransactionRequest:
		id, err := c.transactions.begin(c)
		return &pb.ActionBeginTransactionResult{TransactionId: []byte(id)}, err
	case *pb.ActionEndTransactionRequest:
		return nil, c.endTransaction(request)
	case *pb.ActionBeginSavepointRequest:
		return c.beginSavepoint(request)
	case *pb.ActionEndSavepointRequest:
		return nil, c.endSavepoint(request)
	}
	return nil, unsupportedCommand(request)
}
