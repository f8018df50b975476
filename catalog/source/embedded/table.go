package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// These keep a query under SQLite's limits: 32,766 arguments, and 1,000 levels of an expression, of which a filter takes two.
const maxArguments, maxFilters = 30_000, 400

type table struct {
	db      *Database
	through interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
	name string
}

func (*table) Close() {}

func (*table) Describe(context.Context) (*source.Schema, error) {
	return nil, pgerror.Internal("only the catalog has the types of a copy's columns")
}

func (t *table) Plan(_ context.Context, request *source.Request) (*source.Plan, error) {
	from, args, exact := t.from(request.Filters)
	return t.plan("SELECT "+cmp.Or(strings.Join(selected(request.Columns), ", "), "1")+from, args, request.Columns, exact), nil
}

// selected qualifies each name, which keeps SQLite from reading that of a missing column as a string.
func selected(columns []source.Column) (list []string) {
	for _, c := range columns {
		list = append(list, "t."+columnName(c.Name))
	}
	return list
}

// from returns FROM and WHERE, and which of the filters those apply.
func (t *table) from(filters []source.Filter) (sql string, args []any, exact []bool) {
	sql, exact = " FROM "+quote(t.name)+" t", make([]bool, len(filters))
	joiner := " WHERE "
	for i, filter := range filters[:min(len(filters), maxFilters)] {
		if condition, values := conditionOf(filter); condition != "" && len(args)+len(values) <= maxArguments {
			sql, joiner, exact[i], args = sql+joiner+condition, " AND ", true, append(args, values...)
		}
	}
	return sql, args, exact
}

func (t *table) plan(query string, args []any, columns []source.Column, exact []bool) *source.Plan {
	return &source.Plan{Exact: exact, Text: query, Splits: 1, Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		rows, err := t.through.QueryContext(ctx, query, args...)
		if err != nil {
			return t.db.failure(err)
		}
		defer func() { _ = rows.Close() }() // Err has what matters
		if err := passRows(rows, columns, emit); err != nil {
			return err
		}
		return t.db.failure(rows.Err())
	}}
}

// conditionOf returns the SQL that keeps just the rows which a filter does, or "" if there is none.
func conditionOf(f source.Filter) (condition string, args []any) {
	column, env := "t."+columnName(f.On.Name), types.DefaultEnv()
	switch {
	case f.Kind == scan.IsNull:
		return column + " IS NULL", nil
	case f.Kind == scan.In && len(f.Values) == 0:
		return "false", nil
	case f.Kind == scan.In && OrdersAlike(f.On.Type):
		for _, value := range f.Values {
			args = append(args, encode(env, f.On.Type, value))
		}
		return column + " IN (?" + strings.Repeat(", ?", len(args)-1) + ")", args
	case f.Kind == scan.In:
		return "", nil
	case f.Low.IsNull() && f.High.IsNull():
		return column + " IS NOT NULL", nil
	case !OrdersAlike(f.On.Type):
		return "", nil
	}
	var terms []string
	add := func(operator string, bound vector.Value, open bool) {
		if !open {
			operator += "="
		}
		if !bound.IsNull() {
			terms, args = append(terms, column+" "+operator+" ?"), append(args, encode(env, f.On.Type, bound))
		}
	}
	add(">", f.Low, f.LowOpen)
	add("<", f.High, f.HighOpen)
	return strings.Join(terms, " AND "), args
}

// passRows reads rows that have some columns, or else one that means nothing.
func passRows(rows *sql.Rows, columns []source.Column, emit func(*vector.Batch) error) error {
	batch, env := &vector.Batch{}, types.DefaultEnv()
	values, targets := make([]any, len(columns)), []any{new(any)}
	if len(columns) > 0 {
		targets = nil
	}
	for i, c := range columns {
		batch.Columns, targets = append(batch.Columns, vector.New(c.Type.Kind)), append(targets, &values[i])
	}
	for rows.Next() {
		batch.Rows++
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, c := range columns {
			if err := decode(env, c, values[i], batch.Columns[i]); err != nil {
				return err
			}
		}
		if batch.Rows >= vector.BatchRows {
			if err := emit(batch); err != nil {
				return err
			}
			batch.Reset()
		}
	}
	return emit(batch)
}

type writer struct {
	table
	conn *sql.Conn
	keys [][]string
}

// Write gives back the rows that it was given, and counts those that a conflict leaves out.
func (t *writer) Write(ctx context.Context, w *source.Write) (made []uint32, stored *vector.Batch, err error) {
	switch w.Operation {
	case source.Insert:
		return vector.Identity(w.New.Rows), w.New, t.db.failure(t.insert(ctx, w))
	case source.Delete:
		list := make([]string, len(w.Addresses))
		for i, address := range w.Addresses {
			list[i] = strconv.FormatInt(address, 10)
		}
		_, err := t.conn.ExecContext(ctx, "DELETE FROM "+quote(t.name)+" WHERE rowid IN ("+strings.Join(list, ", ")+")")
		return vector.Identity(len(list)), nil, t.db.failure(err)
	}
	return nil, nil, pgerror.Unsupported("UPDATE of a copy in %s", t.db.name)
}

func (t *writer) insert(ctx context.Context, w *source.Write) error {
	env, width := types.DefaultEnv(), len(w.Columns)
	values, columns := make([]driver.Value, w.New.Rows*width), make([]Class, width)
	for i, c := range w.Columns {
		columns[i] = classOf(c.Type)
		for row := range w.New.Rows {
			values[row*width+i] = encode(env, c.Type, w.New.Columns[i].Get(row))
		}
	}
	head := "INSERT INTO " + quote(t.name) + " (" + columnNames(namesOf(w.Columns)) + ") "
	tail := "" // the first round's rows cannot conflict
	for _, rows := range t.rounds(w, slices.Collect(slices.Chunk(values, width))) {
		if len(rows) > 0 {
			if err := t.db.engine.Insert(ctx, t.conn, head, tail, columns, rows); err != nil {
				return err
			}
		}
		tail = conflictClause(w)
	}
	return nil
}

// rounds divides an insert so that no key repeats within a statement, of whose rows DuckDB would keep any one, even if the key is NULL.
// The first round has the rows without a whole key, or all if there is no ON CONFLICT.
func (t *writer) rounds(w *source.Write, rows [][]driver.Value) [][][]driver.Value {
	if w.Conflict == nil {
		return [][][]driver.Value{rows}
	}
	keys, names := t.keys, namesOf(w.Columns)
	if w.Conflict.Key != nil {
		keys = [][]string{w.Conflict.Key}
	}
	rounds, latest := make([][][]driver.Value, 2), map[string]int{}
	for _, row := range rows {
		var own []string
		round, hasKey := 0, false
		for i, key := range keys {
			values := make([]driver.Value, len(key))
			for j, name := range key {
				values[j] = row[slices.Index(names, name)]
			}
			text := fmt.Sprintf("%d%#v", i, values)
			own, round, hasKey = append(own, text), max(round, latest[text]+1), hasKey || !slices.Contains(values, nil)
		}
		if !hasKey {
			own, round = nil, 0
		} else if round > 1 && len(keys) == 1 && w.Conflict.Set == nil { // it would be left out anyway
			continue
		} else if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		for _, text := range own {
			latest[text] = round
		}
		rounds[round] = append(rounds[round], row)
	}
	return rounds
}

func conflictClause(w *source.Write) string {
	c, clause := w.Conflict, " ON CONFLICT"
	if c == nil {
		return ""
	} else if c.Key != nil {
		clause += " (" + columnNames(c.Key) + ")"
	}
	var list []string
	for _, set := range c.Set { // only a source.SQL is given expressions
		if name := w.Columns[set.Column].Name; !slices.Contains(c.Key, name) {
			list = append(list, columnName(name)+" = excluded."+columnName(name))
		}
	}
	if list == nil {
		return clause + " DO NOTHING"
	}
	return clause + " DO UPDATE SET " + strings.Join(list, ", ")
}
