package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// An address packs a row's place: its relation among the transaction's, and its ctid.
const (
	addressSQL            = "tableoid::text || ctid::text"
	offsetBits, blockBits = 16, 32
	maxRelations          = 1 << (63 - offsetBits - blockBits)
)

const triggeredDataChange pgerror.Code = "27000"

// writer is a Source that has a transaction.
type writer struct{ *Source }

// planLocking plans a query that has addresses among its columns. Their rows stay in place, since it locks them.
func (s *Source) planLocking(query string, columns []source.Column, exact []bool) *source.Plan {
	at, sent := slices.Index(columns, source.Address), slices.Clone(columns)
	query, sent[at].Type = query+" FOR NO KEY UPDATE", types.Text
	return &source.Plan{Exact: exact, Text: query, Splits: 1, Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		err := s.Query(ctx, query, sent, func(batch *vector.Batch) error {
			out := vector.Batch{Columns: slices.Clone(batch.Columns), Rows: batch.Rows}
			out.Columns[at] = vector.New(vector.Int64)
			for row := range batch.Rows {
				address, err := s.transaction.address(string(batch.Columns[at].Bytes(row)))
				if err != nil {
					return err
				}
				out.Columns[at].PushValue(vector.ValueOf(vector.Int64, address))
			}
			return emit(&out)
		})
		if pgerror.Is(err, pgerror.UndefinedColumn) && strings.Contains(err.Error(), "tableoid") {
			return pgerror.Unsupported("UPDATE, DELETE or MERGE on a source that is a view")
		}
		return err
	}}
}

// address reads the text of addressSQL, such as 16384(0,1).
func (t *transaction) address(text string) (int64, error) {
	relation, tid, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	block, offset, _ := strings.Cut(tid, ",")
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.Index(t.relations, relation)
	if at < 0 && len(t.relations) == maxRelations {
		return 0, pgerror.New(pgerror.ProgramLimitExceeded, "a transaction cannot change more than %d tables and partitions of a source", maxRelations)
	} else if at < 0 {
		at, t.relations = len(t.relations), append(t.relations, relation)
	}
	return (int64(at)<<blockBits|integer([]byte(block)))<<offsetBits | integer([]byte(offset)), nil
}

// place undoes address, and returns the SQL for a tableoid and a ctid.
func (t *transaction) place(address int64) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return fmt.Sprintf("%d::oid, '(%d,%d)'::tid", integer([]byte(t.relations[address>>(offsetBits+blockBits)])), uint32(address>>offsetBits), uint16(address))
}

// Write implements source.Writer.
func (s writer) Write(ctx context.Context, w *source.Write) (made []uint32, stored *vector.Batch, _ error) {
	layout, err := s.Layout(ctx)
	if err != nil {
		return nil, nil, err
	}
	var returned []string
	for _, column := range w.Columns {
		value, err := layout.Value(column)
		if err != nil {
			return nil, nil, err
		}
		returned = append(returned, "t."+value+"::"+TypeName(column.Type))
	}
	var statement string
	if w.Operation == source.Insert {
		statement = s.insertion(layout, w) + " RETURNING " + strings.Join(append(returned, "0"), ", ")
	} else {
		statement = s.change(layout, w, returned)
	}
	columns := append(slices.Clone(w.Columns), source.Column{Name: "place", Type: types.Int4, Mod: types.NoMod})
	stored = newDecoder(w.Columns).batch
	err = s.copyOut(ctx, "COPY ("+statement+") TO STDOUT (FORMAT binary)", columns, func(batch *vector.Batch) error {
		for row := range batch.Rows {
			place := batch.Columns[len(w.Columns)].Get(row).Int()
			if w.Operation == source.Insert {
				place = int64(len(made))
			} else if place < 0 {
				return pgerror.New(triggeredDataChange, "a row to be changed was already modified by an operation triggered by the current command").
					WithHint("Change fewer rows in one statement, or in one way only.")
			}
			for i, out := range stored.Columns {
				out.PushValue(batch.Columns[i].Get(row))
			}
			made = append(made, uint32(place))
		}
		return nil
	})
	stored.Rows = len(made)
	return made, stored, err
}

// assigned returns SQL of a column's type here as SQL that the server assigns to it.
func (l *Layout) assigned(column source.Column, sql string) string {
	if declared := l.find(column.Name).readAsText; declared != "" {
		return "(" + sql + ")::" + declared
	}
	return sql
}

func (s writer) insertion(layout *Layout, w *source.Write) string {
	var names []string
	var overriding string
	rows := make([][]string, w.New.Rows)
	for i, column := range w.Columns {
		switch w.Mask[i] {
		case source.Defaulted:
			continue
		case source.Forced:
			overriding = "OVERRIDING SYSTEM VALUE "
		case source.Offered:
			overriding = "OVERRIDING USER VALUE "
		}
		names = append(names, Quote(column.Name))
		for row := range rows {
			rows[row] = append(rows[row], layout.assigned(column, Literal(column.Type, w.New.Columns[i].Get(row))))
		}
	}
	values := "(" + strings.Join(names, ", ") + ") " + overriding + valuesList(rows)
	if names == nil {
		values = fmt.Sprintf("SELECT FROM pg_catalog.generate_series(1, %d)", len(rows))
	}
	return "INSERT INTO " + s.name + " AS t " + values + conflictClause(layout, w)
}

func valuesList(rows [][]string) string {
	joined := make([]string, len(rows))
	for i, row := range rows {
		joined[i] = strings.Join(row, ", ")
	}
	return "VALUES (" + strings.Join(joined, "), (") + ")"
}

func conflictClause(layout *Layout, w *source.Write) string {
	c, clause := w.Conflict, " ON CONFLICT"
	switch {
	case c == nil:
		return ""
	case c.Constraint != "":
		clause += " ON CONSTRAINT " + Quote(c.Constraint)
	case c.Key != nil:
		clause += " (" + quoteAll(c.Key) + ")"
	}
	if c.Set == nil {
		return clause + " DO NOTHING"
	}
	list := make([]string, len(c.Set))
	for i, set := range c.Set {
		column := w.Columns[set.Column]
		if list[i] = Quote(column.Name) + " = excluded." + Quote(column.Name); set.Value != "" {
			list[i] = Quote(column.Name) + " = " + layout.assigned(column, set.Value)
		}
	}
	if clause += " DO UPDATE SET " + strings.Join(list, ", "); c.Where != "" {
		clause += " WHERE " + c.Where
	}
	return clause
}

// change returns an UPDATE or a DELETE that gives some values and the place of each row. A last place of -1 says
// that a row had left its address. The transaction holds its lock, so a trigger, a foreign key or a function of its own has done that.
func (s writer) change(layout *Layout, w *source.Write, returned []string) string {
	rows := make([][]string, len(w.Addresses))
	for row, address := range w.Addresses {
		rows[row] = []string{strconv.Itoa(row), s.transaction.place(address)}
	}
	names, list := "place, relation, tid", []string(nil)
	for i, use := range []byte(w.Mask) {
		switch column, name := w.Columns[i], fmt.Sprint("c", i); use {
		case source.Defaulted:
			list = append(list, Quote(column.Name)+" = DEFAULT")
		case source.Given:
			names, list = names+", "+name, append(list, Quote(column.Name)+" = "+layout.assigned(column, "v."+name))
			for row := range rows {
				rows[row] = append(rows[row], Literal(column.Type, w.New.Columns[i].Get(row)))
			}
		}
	}
	const joined = `"pimento rows" v WHERE t.ctid = v.tid AND t.tableoid = v.relation`
	statement := "UPDATE " + s.name + " t SET " + strings.Join(list, ", ") + " FROM " + joined
	if w.Operation == source.Delete {
		statement = "DELETE FROM " + s.name + " t USING " + joined
	}
	return fmt.Sprintf(`WITH "pimento rows" (%s) AS (%s), "pimento changes" AS (%s RETURNING %s) TABLE "pimento changes"
		UNION ALL SELECT %s-1 FROM %s t, %s HAVING pg_catalog.count(*) < %d`,
		names, valuesList(rows), statement, strings.Join(append(returned, "v.place"), ", "), strings.Repeat("NULL, ", len(returned)), s.name, joined, len(rows))
}
