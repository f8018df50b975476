//go:build integration

package clients

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

func runPgx(t *testing.T, database *url.URL) string {
	ctx, r, conn := t.Context(), &transcript{t: t}, server.Connect(t, database.String())
	query := func(sql string, args ...any) [][]any {
		rows, _ := conn.Query(ctx, sql, args...)
		all, err := pgx.CollectRows(rows, pgx.CollectableRow.Values)
		r.check(err)
		r.show(all, rows.CommandTag())
		return all
	}
	loaded, err := conn.LoadTypes(ctx, []string{"mood", "_mood", "shop.customers"})
	r.check(err)
	conn.TypeMap().RegisterTypes(loaded)

	description, err := conn.Prepare(ctx, "all", "SELECT * FROM every_type WHERE id = ANY ($1) ORDER BY id LIMIT $2")
	r.check(err)
	r.show(description.ParamOIDs)
	var names, params []string
	for i, field := range description.Fields {
		known, _ := conn.TypeMap().TypeForOID(field.DataTypeOID)
		r.show(field.Name, known != nil, field.DataTypeSize, field.TypeModifier, field.TableAttributeNumber)
		names, params = append(names, field.Name), append(params, fmt.Sprintf("$%d", i+1))
	}
	rows := query("all", []int32{1, 2}, 10)
	query("SELECT * FROM every_type ORDER BY id", pgx.QueryExecModeSimpleProtocol)
	query("SELECT ROW(c_int2, c_text, c_ints), ARRAY[ROW(1, 'a'::text)] FROM every_type WHERE id = $1", 1)

	query("CREATE TABLE copies (LIKE every_type INCLUDING ALL)")
	batch := &pgx.Batch{}
	for _, row := range rows {
		batch.Queue("INSERT INTO copies VALUES ("+strings.Join(params, ", ")+")", row...)
	}
	r.check(conn.SendBatch(ctx, batch).Close())
	query("SELECT c::text FROM copies c ORDER BY id")
	var image strings.Builder
	_, err = conn.PgConn().CopyTo(ctx, &image, "COPY (SELECT id + 10, "+strings.Join(names[1:], ", ")+" FROM every_type) TO STDOUT (FORMAT binary)")
	r.check(err)
	_, err = conn.PgConn().CopyFrom(ctx, strings.NewReader(image.String()), "COPY copies FROM STDIN (FORMAT binary)")
	r.check(err)
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"copies"}, []string{"id", "c_texts", "c_jsonb", "c_mood"},
		pgx.CopyFromRows([][]any{{20, []string{"x", ""}, map[string]any{"k": 1}, "ok"}}))
	r.check(err)
	query("SELECT c::text FROM copies c WHERE id > 10 ORDER BY id")

	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		query("DELETE FROM copies WHERE id > $1", 1)
		_, err := tx.Exec(ctx, "INSERT INTO shop.orders (customer_id) VALUES ($1)", 99)
		return err
	})
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		t.Fatalf("the foreign key gave %v", err)
	}
	r.show(failure.Code, failure.Message, failure.Detail, failure.SchemaName, failure.TableName, failure.ConstraintName)
	query("SELECT count(*) FROM copies")
	return r.String()
}
