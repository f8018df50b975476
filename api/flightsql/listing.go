package flightsql

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/protobuf/proto"

	"pimento/engine"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// listing is the answer to a question about the server or its catalog.
type listing struct {
	schema *arrow.Schema
	fill   func(*call, *listWriter) error
}

func newListing(command proto.Message) (*listing, error) {
	switch q := command.(type) {
	case *pb.CommandGetSqlInfo:
		return &listing{schema_ref.SqlInfo, func(c *call, w *listWriter) error { return c.listSQLInfo(q.Info, w) }}, nil
	case *pb.CommandGetXdbcTypeInfo:
		return &listing{schema_ref.XdbcTypeInfo, func(_ *call, w *listWriter) error { return listTypes(q.DataType, w) }}, nil
	case *pb.CommandGetCatalogs:
		return queried(schema_ref.Catalogs, catalogsQuery, nil), nil
	case *pb.CommandGetTableTypes:
		return queried(schema_ref.TableTypes, tableTypesQuery), nil
	case *pb.CommandGetDbSchemas:
		return inCatalogs(q.Catalog, queried(schema_ref.DBSchemas, schemasQuery, q.DbSchemaFilterPattern)), nil
	case *pb.CommandGetTables:
		return inCatalogs(q.Catalog, tables(q)), nil
	case *pb.CommandGetPrimaryKeys:
		return inCatalog(q.Catalog, queried(schema_ref.PrimaryKeys, primaryKeysQuery, q.DbSchema, &q.Table)), nil
	case *pb.CommandGetImportedKeys:
		return inCatalog(q.Catalog, queried(schema_ref.ImportedKeys, foreignKeysQuery+byPrimaryTable, nil, nil, q.DbSchema, &q.Table, nil)), nil
	case *pb.CommandGetExportedKeys:
		return inCatalog(q.Catalog, queried(schema_ref.ExportedKeys, foreignKeysQuery+byForeignTable, q.DbSchema, &q.Table, nil, nil, nil)), nil
	case *pb.CommandGetCrossReference:
		return inCatalog(cmp.Or(q.PkCatalog, q.FkCatalog),
			queried(schema_ref.CrossReference, foreignKeysQuery+byPrimaryTable, q.PkDbSchema, &q.PkTable, q.FkDbSchema, &q.FkTable, q.FkCatalog)), nil
	}
	return nil, unsupportedCommand(command)
}

func (l *listing) send(c *call, stream flight.FlightService_DoGetServer) error {
	w := &listWriter{builder: array.NewRecordBuilder(memory.DefaultAllocator, l.schema), out: flight.NewRecordWriter(stream, ipc.WithSchema(l.schema))}
	if err := l.fill(c, w); err != nil {
		return err
	} else if err := w.flush(); err != nil {
		return err
	}
	return w.out.Close()
}

// listWriter sends rows of texts as a listing's types.
type listWriter struct {
	builder *array.RecordBuilder
	out     *flight.Writer
	size    int
}

// add takes nil for NULL.
func (w *listWriter) add(row ...[]byte) error {
	const slotBytes = 8
	for i, text := range row {
		w.size += slotBytes + len(text)
		if field := w.builder.Field(i); text == nil {
			field.AppendNull()
		} else if verbatim, ok := field.(*array.StringBuilder); ok {
			verbatim.Append(string(text))
		} else if verbatim, ok := field.(*array.BinaryBuilder); ok {
			verbatim.Append(text)
		} else if err := field.AppendValueFromString(string(text)); err != nil {
			return err
		}
	}
	if w.size < maxBodyBytes/2 {
		return nil
	}
	return w.flush()
}

func (w *listWriter) flush() error {
	if w.size == 0 {
		return nil
	}
	w.size = 0
	return w.out.Write(w.builder.NewRecordBatch())
}

// textRows is an engine.Results that keeps each value's text, or nil for NULL.
type textRows struct {
	outcome
	fields []engine.Field
	env    *types.Env
	rows   [][][]byte
}

func (t *textRows) Start(fields []engine.Field, env *types.Env) error {
	t.fields, t.env = fields, env
	return nil
}

func (t *textRows) Rows(batch *vector.Batch) error {
	for row := range batch.Rows {
		texts := make([][]byte, len(t.fields))
		for i, field := range t.fields {
			if v := batch.Columns[i]; !v.IsNull(row) {
				texts[i] = field.Type.Encoder(false).Append(t.env, []byte{}, v, row)
			}
		}
		t.rows = append(t.rows, texts)
	}
	return nil
}

// ask runs a query whose parameters are texts, as the client's role.
func (c *call) ask(sql string, params ...*string) ([][][]byte, error) {
	r := &engine.Request{SQL: sql, Params: make([][]byte, len(params)), ParamOIDs: slices.Repeat([]uint32{types.Text.OID}, len(params))}
	for i, param := range params {
		if param != nil {
			r.Params[i] = append([]byte{}, *param...)
		}
	}
	var out textRows
	err := c.inSession(&statement{}, func(ctx context.Context, s *engine.Session) error { return runOwn(ctx, s, r, &out) })
	return out.rows, err
}

func queried(schema *arrow.Schema, sql string, params ...*string) *listing {
	return &listing{schema, func(c *call, w *listWriter) error {
		rows, err := c.ask(sql, params...)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = w.add(rows[i]...)
		}
		return err
	}}
}

// inCatalogs fills a listing in the named database, or if that is nil, in each that the role may connect to.
func inCatalogs(name *string, l *listing) *listing {
	return &listing{l.schema, func(c *call, w *listWriter) error {
		databases, err := c.ask(catalogsQuery, name)
		for i := 0; i < len(databases) && err == nil; i++ {
			var there *call
			if there, err = c.inDatabase(string(databases[i][0])); err == nil {
				err = l.fill(there, w)
			}
		}
		return err
	}}
}

// inCatalog is inCatalogs where nil is the call's own database.
func inCatalog(name *string, l *listing) *listing {
	if name == nil {
		return l
	}
	return inCatalogs(name, l)
}
