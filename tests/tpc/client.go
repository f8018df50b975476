package tpc

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
)

// Load creates and fills the tables, one after another.
func (d Dataset) Load(ctx context.Context, conn *pgconn.PgConn, primaryKeys bool) error {
	for _, table := range d.Tables {
		if err := d.loadTable(ctx, conn, table, primaryKeys); err != nil {
			return fmt.Errorf("load %s: %w", table.Name, err)
		}
	}
	return nil
}

func (d Dataset) loadTable(ctx context.Context, conn *pgconn.PgConn, table Table, primaryKey bool) error {
	definition, err := os.ReadFile(d.path(table.Name + ".sql"))
	if err != nil {
		return err
	}
	if primaryKey {
		definition = fmt.Appendf(definition, ", PRIMARY KEY (%s)", table.PrimaryKey)
	}
	rows, err := os.Open(d.path(table.Name + ".csv"))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	layout := ""
	if key, _, _ := strings.Cut(table.PrimaryKey, ","); d.buckets > 0 && !slices.Contains(d.whole, table.Name) {
		layout = fmt.Sprintf(" PARTITION BY (bucket(%d, %s))", d.buckets, key)
	}
	// One transaction for both statements lets PostgreSQL skip its log.
	sql := fmt.Sprintf("CREATE TABLE %s (%s)%s; COPY %[1]s FROM STDIN (FORMAT csv)", table.Name, definition, layout)
	_, err = conn.CopyFrom(ctx, rows, sql)
	return err
}

// Ask runs one query, and times it until its last row has arrived as text.
func Ask(ctx context.Context, conn *pgconn.PgConn, sql string) (peers.Answer, error) {
	start := time.Now()
	results, err := conn.Exec(ctx, sql).ReadAll()
	answer := peers.Answer{Elapsed: time.Since(start)}
	for _, result := range results {
		for _, values := range result.Rows {
			row := make([]string, len(values))
			for i, value := range values {
				if row[i] = string(value); value == nil {
					row[i] = "NULL"
				}
			}
			answer.Rows = append(answer.Rows, row)
		}
	}
	return answer, err
}

// Compare describes the first difference between two answers, whose values
// are matched by equal. It returns nil if there is none.
func Compare(got, want peers.Answer, equal func(got, want string) bool) error {
	for i := range min(len(got.Rows), len(want.Rows)) {
		if !slices.EqualFunc(got.Rows[i], want.Rows[i], equal) {
			return fmt.Errorf("row %d is %q, want %q", i+1, got.Rows[i], want.Rows[i])
		}
	}
	if len(got.Rows) != len(want.Rows) {
		return fmt.Errorf("got %d rows, want %d", len(got.Rows), len(want.Rows))
	}
	return nil
}
