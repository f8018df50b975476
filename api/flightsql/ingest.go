package flightsql

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/catalog"
	"pimento/engine"
	"pimento/sql/arrowsql"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// What binary COPY has before and after its rows.
const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
)

// ingest loads an upload through COPY, in one transaction with any DDL.
func (c *call) ingest(command *pb.CommandStatementIngest, u *upload) (count int64, err error) {
	st := &statement{transaction: string(command.TransactionId)}
	if err := checkIngest(command); err != nil {
		return 0, err
	}
	name := []string{command.Table}
	if command.Temporary {
		name = []string{"pg_temp", command.Table}
	} else if command.GetSchema() != "" {
		name = []string{command.GetSchema(), command.Table}
	}
	if database := command.GetCatalog(); database != "" && st.transaction == "" {
		if c, err = c.inDatabase(database); err != nil {
			return 0, err
		}
	} else if database != "" && database != cmp.Or(c.shown.Database, catalog.DefaultDatabase) {
		name = []string{database, cmp.Or(command.GetSchema(), "public"), command.Table}
	}
	schema, err := u.readSchema()
	if err != nil {
		return 0, err
	} else if schema.NumFields() == 0 {
		return 0, badRequest("the data to ingest has no columns")
	}
	err = c.inSession(st, func(ctx context.Context, s *engine.Session) (err error) {
		if st.transaction == "" {
			err = executeOwn(ctx, s, "BEGIN")
		}
		if err == nil {
			err = defineTable(ctx, s, quoteAll(name, "."), schema, command.TableDefinitionOptions)
		}
		if err == nil {
			count, err = copyInto(ctx, s, quoteAll(name, "."), schema, u)
		}
		if err != nil {
			s.Abort()
		} else if st.transaction == "" {
			err = executeOwn(ctx, s, "COMMIT")
		}
		return err
	})
	return count, err
}

func checkIngest(command *pb.CommandStatementIngest) error {
	switch options := command.TableDefinitionOptions; {
	case command.Table == "":
		return badRequest("the ingest names no table")
	case options.GetIfExists() == pb.CommandStatementIngest_TableDefinitionOptions_TABLE_EXISTS_OPTION_UNSPECIFIED &&
		options.GetIfNotExist() == pb.CommandStatementIngest_TableDefinitionOptions_TABLE_NOT_EXIST_OPTION_UNSPECIFIED:
		return badRequest("the ingest must say what to do if the table exists, or if it does not")
	case len(command.Options) > 0:
		return pgerror.Unsupported("the ingest option %q", slices.Min(slices.Collect(maps.Keys(command.Options))))
	case command.Temporary && len(command.TransactionId) == 0:
		return pgerror.Unsupported("a temporary table outside a transaction").WithDetail("It would be dropped when the call ends.")
	case command.Temporary && command.GetSchema() != "":
		return badRequest("a temporary table cannot be given a schema")
	}
	return nil
}

// defineTable leaves the table there, or fails. An option that is not given means failure.
func defineTable(ctx context.Context, s *engine.Session, table string, schema *arrow.Schema, options *pb.CommandStatementIngest_TableDefinitionOptions) error {
	var found textRows
	if err := runOwn(ctx, s, &engine.Request{SQL: "SELECT WHERE pg_catalog.to_regclass($1) IS NOT NULL", Params: [][]byte{[]byte(table)}}, &found); err != nil {
		return err
	}
	switch exists := found.count > 0; {
	case !exists && options.IfNotExist != pb.CommandStatementIngest_TableDefinitionOptions_TABLE_NOT_EXIST_OPTION_CREATE:
		return pgerror.New(pgerror.UndefinedTable, "relation %s does not exist", table)
	case !exists:
	case options.IfExists == pb.CommandStatementIngest_TableDefinitionOptions_TABLE_EXISTS_OPTION_APPEND:
		return nil
	case options.IfExists == pb.CommandStatementIngest_TableDefinitionOptions_TABLE_EXISTS_OPTION_REPLACE:
		if err := execute(ctx, s, "DROP TABLE "+table); err != nil {
			return err
		}
	default:
		return pgerror.New(pgerror.DuplicateTable, "relation %s already exists", table)
	}
	definitions := make([]string, schema.NumFields())
	for i, field := range schema.Fields() {
		column, err := arrowsql.Column(field)
		if err != nil {
			return err
		}
		if definitions[i] = parse.QuoteIdentifier(column.Name) + " " + column.Type.Format(column.Mod); !field.Nullable {
			definitions[i] += " NOT NULL"
		}
	}
	return execute(ctx, s, fmt.Sprintf("CREATE TABLE %s (%s)", table, strings.Join(definitions, ", ")))
}

func copyInto(ctx context.Context, s *engine.Session, table string, schema *arrow.Schema, u *upload) (int64, error) {
	names := make([]string, schema.NumFields())
	for i, field := range schema.Fields() {
		names[i] = field.Name
	}
	list := quoteAll(names, ", ")
	// The lock keeps the columns' types from changing before the COPY.
	if err := executeOwn(ctx, s, "LOCK TABLE ONLY "+table+" IN ROW EXCLUSIVE MODE"); err != nil {
		return 0, err
	}
	target, err := s.Describe("SELECT "+list+" FROM "+table, nil)
	if err != nil {
		return 0, err
	}
	next, stop := iter.Pull2(copyData(ctx, s.Env(), columnsOf(target.Fields), u))
	defer stop()
	var out outcome
	err = s.CopyFrom(ctx, fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT binary)", table, list), &chunkReader{next: next}, &out)
	return out.count, err
}

// copyData yields an upload in the binary format of COPY, a batch at a time.
func copyData(ctx context.Context, env *types.Env, columns []types.Field, u *upload) iter.Seq2[[]byte, error] {
	encoders := make([]types.Encoder, len(columns))
	for i, column := range columns {
		encoders[i] = column.Type.Encoder(true)
	}
	return func(yield func([]byte, error) bool) {
		chunk, isWanted := []byte(copyHeader), true
		for isWanted {
			record, err := u.next(ctx)
			if record == nil && err == nil {
				yield(append(chunk, copyTrailer...), nil)
				return
			} else if err == nil {
				err = arrowsql.FromRecord(env, record, columns, func(batch *vector.Batch) error {
					for row := range batch.Rows {
						chunk = types.AppendTuple(env, chunk, encoders, batch, row)
					}
					if isWanted, chunk = yield(chunk, nil), chunk[:0]; !isWanted {
						return io.ErrClosedPipe
					}
					return nil
				})
			}
			if err != nil && isWanted {
				yield(nil, err)
				return
			}
		}
	}
}

// chunkReader reads what an iterator yields.
type chunkReader struct {
	next  func() ([]byte, error, bool)
	chunk []byte
	err   error
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.chunk) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		var more bool
		if r.chunk, r.err, more = r.next(); !more {
			r.err = io.EOF
		}
	}
	n := copy(p, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}
