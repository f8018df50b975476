package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
	"pimento/sql/vector"
)

// pinned gives a transaction the settings of types.DefaultEnv.
const pinned = `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, MDY'; ` +
	`SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; `

// Query runs a SELECT in the table's database, and passes on its rows as source.Plan's Read does.
// Its results are cast to the types of columns, whose names serve only in errors.
func (s *Source) Query(ctx context.Context, query string, columns []source.Column, emit func(*vector.Batch) error) error {
	return s.copyOut(ctx, copyStatement(query, columns), columns, emit)
}

// copyOut passes on the rows of a binary COPY. Inside a transaction it takes them
// all first, since to stop halfway would cost the connection, and to wait would hold it.
func (s *Source) copyOut(ctx context.Context, statement string, columns []source.Column, emit func(*vector.Batch) error) error {
	ctx, cancel := context.WithCancel(ctx)
	r, received := newReceiver(ctx, s.pool), make(chan struct{})
	if r.neverWaits = s.transaction != nil; !r.neverWaits {
		statement = s.startRead() + pinned + statement // one message is one transaction
	}
	var failure error
	go func() {
		defer close(r.full)
		err := s.use(ctx, func(conn *pgconn.PgConn) (bool, error) {
			_, err := conn.CopyTo(ctx, r, statement)
			return !r.started, err
		})
		close(received)
		failure = r.finish(err)
	}()
	if r.neverWaits {
		<-received
	}
	defer func() {
		cancel()
		for block := range r.full {
			blocks.Put(block)
		}
	}()
	d := newDecoder(columns)
	for block := range r.full {
		err := d.decode(*block)
		if err == nil && d.batch.Rows > 0 {
			err = emit(d.batch)
		}
		if blocks.Put(block); err != nil {
			return err
		}
	}
	if failure == nil && !d.ended {
		return errCopyData()
	}
	return failure
}

func (s *Source) startRead() string {
	if s.snapshot == "" {
		return "SET TRANSACTION READ ONLY; "
	}
	return "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET TRANSACTION SNAPSHOT '" + strings.ReplaceAll(s.snapshot, "'", "''") + "'; "
}

func copyStatement(query string, columns []source.Column) string {
	if len(columns) > 0 {
		names, casts := make([]string, len(columns)), make([]string, len(columns))
		for i, column := range columns {
			names[i] = fmt.Sprint("c", i+1)
			casts[i] = names[i] + "::" + TypeName(column.Type)
		}
		query = "SELECT " + strings.Join(casts, ", ") + " FROM (" + query + ") q(" + strings.Join(names, ", ") + ")"
	}
	return "COPY (" + query + ") TO STDOUT (FORMAT binary)"
}
