package postgres

import (
	"context"
	"maps"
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

// serverRun is a part of each ticket, as a server that has crashed or been restored may give a transaction's number again.
const serverRun = "extract(epoch FROM pg_postmaster_start_time())::text"

// Settle implements source.Receiver.
func (st *stream) Settle(ctx context.Context) (source.Position, error) {
	if _, err := st.query(ctx, deliveryLock, st.slot); err != nil {
		return "", err
	}
	return st.Now(ctx)
}

// HasTaken implements source.Receiver.
func (st *stream) HasTaken(ctx context.Context, ticket string) (bool, error) {
	if _, err := st.Settle(ctx); err != nil {
		return false, err
	}
	run, transaction, _ := strings.Cut(ticket, " ")
	rows, err := st.query(ctx, "SELECT CASE WHEN "+serverRun+" = $1 THEN pg_xact_status($2::xid8) = 'committed' END", run, transaction)
	return err == nil && isTrue(rows[0][0]), err
}

// Receive implements source.Receiver. A connection that is left in a transaction is closed, which rolls that back.
func (st *stream) Receive(ctx context.Context, rows []source.WrittenRow, receipt string, record func(ticket string) error) error {
	const opening = 2
	var batch pgconn.Batch
	batch.ExecParams("BEGIN", nil, nil, nil, nil)
	batch.ExecParams(deliveryLock+", set_config('IntervalStyle', 'postgres', true)", [][]byte{[]byte(st.slot)}, nil, nil, nil)
	writes := make([]*rowWrite, len(rows))
	for i, row := range rows {
		s := row.Table.(*Source)
		layout, err := s.Layout(ctx)
		if err != nil {
			return err
		}
		writes[i] = newRowWrite(s.name, layout, row)
		batch.ExecParams(writes[i].statement(), writes[i].values, nil, nil, nil)
	}
	batch.ExecParams("SELECT "+serverRun+" || ' ' || pg_current_xact_id(), pg_logical_emit_message(true, '"+receiptPrefix+"', $1::text)", [][]byte{[]byte(receipt)}, nil, nil, nil)
	return st.pool.Load().use(ctx, func(conn *pgconn.PgConn) (bool, error) {
		results, err := conn.ExecBatch(ctx, &batch).ReadAll()
		if err != nil {
			return false, err
		} else if err := checkEffects(ctx, conn, writes, results[opening:]); err != nil {
			return false, err
		} else if err := record(string(results[len(results)-1].Rows[0][0])); err != nil {
			return false, err
		}
		return false, conn.Exec(ctx, "COMMIT").Close()
	})
}

// checkEffects fails if a trigger has dropped the last write of some row, and no event will bring the copy into line.
func checkEffects(ctx context.Context, conn *pgconn.PgConn, writes []*rowWrite, results []*pgconn.Result) error {
	isSuperseded := map[string]bool{}
	for i, w := range slices.Backward(writes) {
		if !isSuperseded[w.identity] && results[i].CommandTag.RowsAffected() == 0 {
			check := conn.ExecParams(ctx, w.check(), w.values, nil, nil, nil).Read()
			if check.Err != nil {
				return check.Err
			} else if len(check.Rows) == 0 && !w.deletes || len(check.Rows) > 0 && !isTrue(check.Rows[0][0]) {
				return errUnfit("a trigger or a rule of %s has dropped a write, which the copy has", w.table).
					WithHint("Write the row again as the source has it, or let the source take the write.")
			}
		}
		isSuperseded[w.identity] = true
	}
	return nil
}

// rowWrite has the pieces of the statements that write one row.
type rowWrite struct {
	table, identity, where string
	deletes                bool
	values                 [][]byte
	// inserted has a parameter for each of the names. matches compares each parameter that is not the key's with its column.
	names, inserted, assignments, matches []string
}

func newRowWrite(table string, layout *Layout, row source.WrittenRow) *rowWrite {
	w := &rowWrite{table: table, identity: table, deletes: row.Row == nil}
	var conditions []string
	for _, name := range slices.Sorted(maps.Keys(row.Key)) {
		conditions = append(conditions, Quote(name)+" = "+w.parameter(row.Key[name]))
		w.identity += "\x00" + string(w.values[len(w.values)-1])
	}
	w.where = " WHERE " + strings.Join(conditions, " AND ")
	compared := func(name string) string {
		parameter := w.parameter(row.Row[name]) // which takes the column's type from the CASE
		w.matches = append(w.matches, Quote(name)+"::text IS NOT DISTINCT FROM CASE WHEN false THEN "+Quote(name)+" ELSE "+parameter+" END::text")
		return parameter
	}
	for _, name := range slices.Sorted(maps.Keys(row.Row)) {
		c := layout.find(name)
		if c != nil && c.isGenerated {
			continue
		}
		w.names, w.inserted = append(w.names, name), append(w.inserted, compared(name))
		if _, isKey := row.Key[name]; !isKey && (c == nil || !c.isAlwaysIdentity) {
			w.assignments = append(w.assignments, Quote(name)+" = "+compared(name))
		}
	}
	return w
}

func (w *rowWrite) parameter(text *string) string {
	if w.values = append(w.values, nil); text != nil {
		w.values[len(w.values)-1] = append([]byte{}, *text...)
	}
	return "$" + strconv.Itoa(len(w.values))
}

// statement updates a row where there is one, so that the source's triggers see what the client has done. Its tag counts the rows that it has written.
func (w *rowWrite) statement() string {
	if w.deletes {
		return "DELETE FROM " + w.table + w.where
	}
	existing := "SELECT 1 FROM " + w.table + w.where
	found := existing
	if w.assignments != nil {
		found = "UPDATE " + w.table + " SET " + strings.Join(w.assignments, ", ") + w.where + " RETURNING 1"
	}
	return "WITH found AS (" + found + "), added AS (INSERT INTO " + w.table + " (" + quoteAll(w.names) + ") OVERRIDING SYSTEM VALUE SELECT " + strings.Join(w.inserted, ", ") +
		" WHERE NOT EXISTS (" + existing + ") RETURNING 1) TABLE found UNION ALL TABLE added"
}

// check finds the row, and says whether a trigger has written it in the statement's place, or it has the values anyway.
func (w *rowWrite) check() string {
	isSettled := "age(xmin) <= 0"
	if !w.deletes {
		isSettled += " OR " + strings.Join(w.matches, " AND ")
	}
	return "SELECT " + isSettled + " FROM " + w.table + w.where
}
