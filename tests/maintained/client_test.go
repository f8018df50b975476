package maintained

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// client is a connection whose failures end the test.
type client struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func connect(t *testing.T, s *server.Server) client {
	return client{t, server.Connect(t, s.URL("postgres")).PgConn()}
}

// try returns the sorted rows of the last statement, after the types of its columns.
func (c client) try(sql string) ([]string, error) {
	results, err := c.conn.Exec(c.t.Context(), sql).ReadAll()
	if err != nil {
		return nil, err
	}
	var columns []uint32
	var rows []string
	last := results[len(results)-1]
	for _, field := range last.FieldDescriptions {
		columns = append(columns, field.DataTypeOID)
	}
	for _, row := range last.Rows {
		values := make([]string, len(row))
		for i, value := range row {
			if values[i] = string(value); value == nil {
				values[i] = "NULL"
			}
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	slices.Sort(rows)
	return append([]string{fmt.Sprint(columns)}, rows...), nil
}

func (c client) run(sql string) []string {
	c.t.Helper()
	rows, err := c.try(sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

const (
	ruleOff = "SET pimento.disabled_rules = 'maintained_aggregates'"
	ruleOn  = "RESET pimento.disabled_rules"
)

// compare fails unless a query gives the same with the rule as a reference does from the rows.
func (c client) compare(query, reference string) {
	c.t.Helper()
	got := c.run(query)
	c.run(ruleOff)
	want := c.run("SET pimento.results_cache = off; " + reference)
	c.run(ruleOn + "; RESET pimento.results_cache")
	if !slices.Equal(got, want) {
		only := func(rows, others []string) []string {
			return slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(others, row) })
		}
		c.t.Fatalf("%s\nonly the aggregate gives %q\nonly the rows give %q", query, only(got, want), only(want, got))
	}
}

var readInstead = regexp.MustCompile(`Rows Read Instead: (.*)`)

// doubt returns why a query has read the rows, or nothing. It fails unless the plan has a maintained aggregate.
func (c client) doubt(query string) string {
	c.t.Helper()
	plan := strings.Join(c.run("EXPLAIN ANALYZE "+query), "\n")
	if !strings.Contains(plan, "Maintained Aggregate using") {
		c.t.Fatalf("%s uses no maintained aggregate:\n%s", query, plan)
	} else if found := readInstead.FindStringSubmatch(plan); found != nil {
		return found[1]
	}
	return ""
}

// awaitGroups waits until a query is answered from the groups.
func (c client) awaitGroups(query string) {
	c.t.Helper()
	for end := time.Now().Add(time.Minute); c.doubt(query) != ""; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			c.t.Fatalf("%s still reads the rows: %s", query, c.doubt(query))
		}
	}
}
