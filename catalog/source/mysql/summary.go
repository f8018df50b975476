package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/types"
)

const (
	// maxSortedLength keeps a text's bytes within the pinned max_sort_length, past which MySQL ignores them.
	maxSortedLength = 255
	// maxSummedDigits leaves a sum room under a DECIMAL's 65 digits.
	maxSummedDigits = 40
	// maxJoined is the most tables that MySQL takes in a join.
	maxJoined = 61
)

// PlanSummary implements source.Summarizer.
func (c *connector) PlanSummary(_ context.Context, summary *source.Summary) (*source.Plan, error) {
	var others []*connector
	for _, joined := range summary.Joined {
		other, ok := joined.(*connector)
		if !ok || other.login() != c.login() || other.last.Load() == nil {
			return nil, nil
		}
		others = append(others, other)
	}
	if c.last.Load() == nil || len(others) >= maxJoined {
		return nil, nil
	}
	return c.plan(others, func(t *table) (*selection, error) { return t.summary(summary) })
}

// login is equal for the tables that one session can read alike.
func (c *connector) login() config {
	login := *c.config
	login.database, login.table = "", ""
	return login
}

// product returns some tables, as last described, as one that has the columns of all.
func product(all []*connector) *table {
	if len(all) == 1 {
		return all[0].last.Load()
	}
	joined := &table{isStored: true}
	var names []string
	for i, c := range all {
		t, alias := c.last.Load(), fmt.Sprint("t", i)
		names, joined.isStored = append(names, t.name+" "+alias), joined.isStored && t.isStored
		for _, original := range t.columns {
			column := *original
			if column.qualifier = alias + "."; i > 0 {
				column.Name = source.JoinedName(i-1, column.Name)
			}
			joined.columns = append(joined.columns, &column)
		}
	}
	joined.name = strings.Join(names, ", ")
	return joined
}

// sortKey returns SQL that MySQL groups and orders as PostgreSQL does the column, and that reads as the column does, or "".
func (t *table) sortKey(c *column) string {
	switch {
	case c.family == integerFamily, c.family == decimalFamily && t.isStored:
	case c.family == textFamily && !c.replaceNUL && c.Mod != types.NoMod && c.length <= maxSortedLength:
	case c.family == labelFamily && !c.replaceNUL && c.isEnum:
	default:
		return ""
	}
	return c.operand()
}

// summary returns nil if MySQL might give another answer.
func (t *table) summary(summary *source.Summary) (*selection, error) {
	var equalities []string
	for _, pair := range summary.Equal {
		a, errA := t.find(pair[0])
		b, errB := t.find(pair[1])
		if err := cmp.Or(errA, errB); err != nil || a.family != integerFamily || b.family != integerFamily {
			return nil, err
		}
		equalities = append(equalities, a.sql()+" = "+b.sql())
	}
	s, err := t.selection(&summary.Request, equalities...)
	if err != nil || slices.Contains(s.exact, false) {
		return nil, err
	}
	isOdd := false
	key := func(wanted source.Column) (c *column, sql string) {
		if c, err := t.find(wanted); err == nil && t.sortKey(c) != "" {
			return c, t.sortKey(c)
		}
		isOdd = true
		return &column{}, ""
	}
	var outputs, order []string
	for _, by := range summary.Order {
		c, sql := key(by.On)
		if by.NullsFirst == by.Descending && (!c.NotNull || !t.isStored) { // in MySQL, NULL is the least
			order = append(order, sql+" IS NULL"+direction(by.NullsFirst))
		}
		order = append(order, sql+direction(by.Descending))
	}
	if order != nil {
		s.sql += " ORDER BY " + strings.Join(order, ", ")
	}
	if summary.Limit != source.NoLimit {
		s.sql += fmt.Sprintf(" LIMIT %d OFFSET %d", summary.Limit, summary.Offset)
	} else if summary.IsGrouped {
		var groups []string
		for i, wanted := range summary.Columns {
			_, sql := key(wanted)
			outputs, groups = append(outputs, sql), append(groups, fmt.Sprint(i+1))
		}
		for _, call := range summary.Calls {
			c, argument := &column{}, "*"
			if call.On != nil {
				c, argument = key(*call.On)
			}
			if call.Distinct {
				argument = "DISTINCT " + argument
			}
			result := &column{Column: source.Column{Name: cmp.Or(c.Name, call.Func), Type: call.Type, Mod: types.NoMod}}
			isOdd = isOdd || call.Func == "sum" && c.length > maxSummedDigits
			s.columns, outputs = append(s.columns, result), append(outputs, strings.ToUpper(call.Func)+"("+argument+")")
		}
		if s.sql = "SELECT " + strings.Join(outputs, ", ") + s.from; groups != nil {
			s.sql += " GROUP BY " + strings.Join(groups, ", ")
		}
	}
	if isOdd {
		return nil, nil
	}
	return s, nil
}

func direction(descending bool) string {
	if descending {
		return " DESC"
	}
	return ""
}
