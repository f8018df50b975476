package flightsql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/engine"
	"pimento/sql/arrowsql"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// needsParamTypes reports whether a statement may yet be valid once its parameters are bound.
func needsParamTypes(err error) bool {
	return slices.Contains([]pgerror.Code{pgerror.IndeterminateDatatype, pgerror.AmbiguousFunction, pgerror.AmbiguousParameter, pgerror.DatatypeMismatch},
		pgerror.From(err).Code)
}

func (c *call) prepare(request *pb.ActionCreatePreparedStatementRequest) (_ *pb.ActionCreatePreparedStatementResult, err error) {
	st := &statement{sql: request.Query, transaction: string(request.TransactionId), flags: isPrepared}
	mayHaveParams := strings.Contains(st.sql, "$")
	var d description
	if mayHaveParams {
		err = c.inSession(st, func(ctx context.Context, s *engine.Session) error {
			work := func() error {
				return s.Unrecorded(func() (err error) { d, err = describeIn(s, st); return err }, needsParamTypes)
			}
			if st.transaction == "" {
				return work()
			}
			return attempt(ctx, s, work, needsParamTypes)
		})
	} else {
		d, err = c.describe(st)
	}
	result := &pb.ActionCreatePreparedStatementResult{}
	if err == nil {
		params := make([]types.Field, len(d.Params))
		st.inferred = make([]byte, len(d.Params))
		for i, t := range d.Params {
			if params[i] = (types.Field{Name: "$" + strconv.Itoa(i+1), Type: t, Mod: types.NoMod}); t != types.Text {
				st.inferred[i] = 1
			}
		}
		if result.DatasetSchema, result.IsUpdate = d.schema, new(!d.ReturnsRows); len(params) > 0 {
			result.ParameterSchema = serialize(schemaOf(params))
		}
	} else if !mayHaveParams || !needsParamTypes(err) {
		return nil, err
	}
	result.PreparedStatementHandle, err = st.encode()
	return result, err
}

// declareParams gives each parameter the type of its Arrow field, or leaves it to the statement where clients
// have one Arrow type for many of SQL's. It returns the fields' own types.
func (st *statement) declareParams(schema *arrow.Schema) (columns []types.Field, err error) {
	columns, st.oids, st.rows = make([]types.Field, schema.NumFields()), make([]uint32, schema.NumFields()), nil
	for i, field := range schema.Fields() {
		if columns[i], err = arrowsql.Column(field); err != nil {
			return nil, err
		}
		t, isInferred := columns[i].Type, i < len(st.inferred) && st.inferred[i] == 1
		isLoose := t == types.Int2 || t == types.Int4 || t == types.Int8 || t == types.JSONB || t == types.Text.Array || t == types.Int8.Array
		if t != types.Text && (!isLoose || !isInferred) {
			st.oids[i] = t.OID
		}
	}
	return columns, nil
}

// eachParamRow passes on the text of each row of an upload.
func eachParamRow(ctx context.Context, u *upload, columns []types.Field, visit func([][]byte) error) error {
	env := types.DefaultEnv()
	for {
		record, err := u.next(ctx)
		if record == nil {
			return err
		}
		err = arrowsql.FromRecord(env, record, columns, func(batch *vector.Batch) error {
			for row := range batch.Rows {
				texts := make([][]byte, len(columns))
				for i, v := range batch.Columns {
					if !v.IsNull(row) {
						texts[i] = columns[i].Type.AppendText(env, []byte{}, v, row)
					}
				}
				if err := visit(texts); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

func readPrepared(handle []byte, u *upload) (*statement, []types.Field, error) {
	st, err := decodeStatement(handle)
	if err != nil {
		return nil, nil, err
	}
	schema, err := u.readSchema()
	if err != nil {
		return nil, nil, err
	}
	columns, err := st.declareParams(schema)
	return st, columns, err
}

// bind returns a new handle, which holds the parameters.
func bind(handle []byte, u *upload) (*pb.DoPutPreparedStatementResult, error) {
	st, columns, err := readPrepared(handle, u)
	if err != nil {
		return nil, err
	}
	if size := 0; len(columns) > 0 {
		err = eachParamRow(u.stream.Context(), u, columns, func(texts [][]byte) error {
			for _, text := range texts {
				size += 1 + len(text)
			}
			if st.rows = append(st.rows, texts); size > maxParamBytes {
				return errParamsTooLarge()
			}
			return nil
		})
	}
	if err == nil {
		handle, err = st.encode()
	}
	return &pb.DoPutPreparedStatementResult{PreparedStatementHandle: handle}, err
}

func (c *call) updatePrepared(handle []byte, u *upload) (int64, error) {
	st, columns, err := readPrepared(handle, u)
	if err != nil {
		return 0, err
	} else if len(columns) == 0 {
		return c.update(st)
	}
	var out outcome
	err = c.inSession(st, func(ctx context.Context, s *engine.Session) error {
		return runForEach(ctx, s, st, &out, func(run func([][]byte) error) error { return eachParamRow(ctx, u, columns, run) })
	})
	return out.count, err
}
