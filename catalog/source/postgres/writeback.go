package postgres

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/catalog/source"
)

// receiptPrefix marks the logical messages that carry receipts.
const receiptPrefix = "pimento"

// deliveryLock is held by the transaction that takes a stream's writes. It takes the slot's name.
const deliveryLock = "SELECT pg_advisory_xact_lock(hashtext('pimento'), hashtext($1))"

// Settle implements source.Receiver.
func (st *stream) Settle(ctx context.Context) (source.Position, error) {
	if _, err := st.query(ctx, deliveryLock, st.slot); err != nil {
		return "", err
	}
	return st.Now(ctx)
}

// Receive implements source.Receiver. A batch is one transaction.
func (st *stream) Receive(ctx context.Context, rows []source.WrittenRow, receipt string) error {
	var batch pgconn.Batch
	batch.ExecParams(deliveryLock+", set_config('IntervalStyle', 'postgres', true)", [][]byte{[]byte(st.slot)}, nil, nil, nil)
	for _, row := range rows {
		s := row.Table.(*Source)
		layout, err := s.Layout(ctx)
		if err != nil {
			return err
		}
		statement, values := s.statementFor(layout, row)
		batch.ExecParams(statement, values, nil, nil, nil)
	}
	batch.ExecParams("SELECT pg_logical_emit_message(true, '"+receiptPrefix+"', $1::text)", [][]byte{[]byte(receipt)}, nil, nil, nil)
	return st.pool.Load().use(ctx, func(conn *pgconn.PgConn) (bool, error) { return false, conn.ExecBatch(ctx, &batch).Close() })
}

// statementFor updates a row where there is one, so that the source's triggers see what the client has done.
func (s *Source) statementFor(layout *Layout, row source.WrittenRow) (statement string, values [][]byte) {
	parameter := func(text *string) string {
		if values = append(values, nil); text != nil {
			values[len(values)-1] = append([]byte{}, *text...)
		}
		return "$" + strconv.Itoa(len(values))
	}
	var conditions, assignments, names, inserted []string
	for _, name := range slices.Sorted(maps.Keys(row.Key)) {
		conditions = append(conditions, Quote(name)+" = "+parameter(row.Key[name]))
	}
	where := " WHERE " + strings.Join(conditions, " AND ")
	if row.Row == nil {
		return "DELETE FROM " + s.name + where, values
	}
	for _, name := range slices.Sorted(maps.Keys(row.Row)) {
		c := layout.find(name)
		if c != nil && c.isGenerated {
			continue
		}
		names, inserted = append(names, name), append(inserted, parameter(row.Row[name]))
		if _, isKey := row.Key[name]; !isKey && (c == nil || !c.isAlwaysIdentity) {
			assignments = append(assignments, Quote(name)+" = "+parameter(row.Row[name]))
		}
	}
	found := "SELECT FROM " + s.name + where
	if assignments != nil {
		found = "UPDATE " + s.name + " SET " + strings.Join(assignments, ", ") + where + " RETURNING 1"
	}
	return "WITH found AS (" + found + ") INSERT INTO " + s.name + " (" + quoteAll(names) + ") OVERRIDING SYSTEM VALUE SELECT " + strings.Join(inserted, ", ") +
		" WHERE NOT EXISTS (SELECT FROM found)", values
}

const defaultsQuery = `SELECT attname, coalesce(pg_get_expr(adbin, adrelid), typdefault, 'identity') FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = $1::regclass AND attgenerated = '' AND (atthasdef OR attidentity <> '' OR typdefault IS NOT NULL)`

// portableDefault matches a constant, without its cast, or a function that means the same here.
var portableDefault = regexp.MustCompile(`^('(?:[^'\\]|'')*'|[\d.]+|true|false|NULL|now\(\)|CURRENT_TIMESTAMP|CURRENT_DATE|gen_random_uuid\(\))(?:::[\w ."]+(?:\([\d,]+\))?[a-z ]*(?:\[\])?)?$`)

// readDefaults returns a source.Schema's.
func (s *Source) readDefaults(ctx context.Context, conn *pgconn.PgConn) (map[string]string, error) {
	result, defaults := s.lookUp(ctx, conn, defaultsQuery), map[string]string{}
	for _, row := range result.Rows {
		if defaults[string(row[0])] = ""; portableDefault.Match(row[1]) {
			defaults[string(row[0])] = string(portableDefault.FindSubmatch(row[1])[1])
		}
	}
	return defaults, result.Err
}
