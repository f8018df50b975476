package bind_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Most of the binder is tested by the SQL scripts. These tests cover what psql does not show.

// table has lost its second column, so IDs and positions differ.
var table = &catalog.Table{OID: 100, Schema: "public", Name: "t",
	Columns: []catalog.Column{
		{ID: 1, Name: "id", Type: types.Int4, Mod: types.NoMod},
		{ID: 3, Name: "v", Type: types.Varchar, Mod: 4 + 5},
		{ID: 4, Name: "at", Type: types.Timestamptz, Mod: types.NoMod},
	},
	Indexes: []catalog.Index{{Columns: []expr.ColumnID{1}, Unique: true, Primary: true}}}

type oneTable struct{ catalog.View }

func (oneTable) Table(name catalog.Name) (*catalog.Table, error) {
	if name.Object != table.Name {
		return nil, pgerror.New(pgerror.UndefinedTable, `relation "%s" does not exist`, name.Object)
	}
	return table, nil
}

func bindText(sql string, params ...*types.Type) (*plan.Statement, error) {
	statements, err := parse.Parse(sql)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, fmt.Errorf("%d statements", len(statements))
	}
	return bind.Query(bind.Config{Catalog: oneTable{}, Env: types.DefaultEnv(), AllowParams: true, Params: params}, statements[0].Node, statements[0].Merge)
}

func mustBind(t *testing.T, sql string, params ...*types.Type) *plan.Statement {
	t.Helper()
	s, err := bindText(sql, params...)
	if err == nil {
		err = checkPlan(s)
	}
	if err != nil {
		t.Fatalf("%.200s: %v", sql, err)
	}
	return s
}

func TestFieldsHaveModifierAndOrigin(t *testing.T) {
	const (
		column   = "character varying(5) 100.3"
		modified = "character varying(5) 0.0"
		plain    = "character varying 0.0"
	)
	for sql, want := range map[string]string{
		"SELECT v FROM t GROUP BY v":                       column,
		"SELECT v::varchar(5) FROM t":                      column,
		"SELECT w FROM (SELECT v FROM t LIMIT 1) s(w)":     column,
		"WITH c AS (SELECT v FROM t) TABLE c":              column,
		"SELECT v FROM t LEFT JOIN t u USING (v)":          column,
		"UPDATE t SET v = 'a' RETURNING v":                 column,
		"SELECT v FROM t FULL JOIN t u USING (v)":          modified,
		"SELECT (SELECT v FROM t)":                         modified,
		"SELECT coalesce(v, v) FROM t":                     modified,
		"SELECT v FROM t UNION SELECT 'a'::varchar(5)":     modified,
		"SELECT v FROM t UNION SELECT 'a'":                 plain,
		"SELECT v::varchar FROM t":                         plain,
		"SELECT CASE WHEN true THEN v END FROM t":          plain,
		"SELECT nullif(1.5::numeric(3,1), 2)":              "numeric(3,1) 0.0",
		"SELECT localtimestamp(2)":                         "timestamp(2) without time zone 0.0",
		"SELECT 1::double":                                 "double precision 0.0",
		"VALUES ('a'::char(2)), ('b'::char(2)) ORDER BY 1": "character(2) 0.0",
	} {
		f := mustBind(t, sql).Fields[0]
		if got := fmt.Sprintf("%s %d.%d", f.Type.Format(f.Mod), f.Table, f.Number); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestParameterTypes(t *testing.T) {
	s := mustBind(t, "SELECT $1, $4 FROM t WHERE id = $2 AND id = $3 AND v = $5 LIMIT $6", types.Date, nil, types.Int8, types.Unknown)
	if want := []*types.Type{types.Date, types.Int4, types.Int8, types.Text, types.Text, types.Int8}; !slices.Equal(s.Params, want) {
		t.Errorf("got %v, want %v", s.Params, want)
	}
	if _, err := bindText("SELECT $2000000000"); !pgerror.Is(err, pgerror.UndefinedParameter) {
		t.Errorf("a huge parameter number gives %v", err)
	}
}

func TestConstantsThatAge(t *testing.T) {
	for sql, want := range map[string][2]bool{
		"SELECT now(), 'now'":                      {false, false},
		"SELECT 1 FROM t WHERE at > '2024-01-02'":  {false, true},
		"SELECT 1 FROM t WHERE at > 'Today 12:00'": {true, true},
	} {
		if s := mustBind(t, sql); [2]bool{s.ReadClock, s.ReadSettings} != want {
			t.Errorf("%s: ReadClock %t, ReadSettings %t", sql, s.ReadClock, s.ReadSettings)
		}
	}
}

func TestUnbuiltFeaturesAreNamed(t *testing.T) {
	for sql, name := range map[string]string{
		"SELECT xmin FROM t":        "xmin",
		"SELECT '1'::txid_snapshot": "txid_snapshot",
		"SELECT ts_stat('a')":       "ts_stat",
	} {
		if _, err := bindText(sql); !pgerror.Is(err, pgerror.FeatureNotSupported) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want 0A000 naming %s", sql, err, name)
		}
	}
}

func TestShorthandDoesNotMultiply(t *testing.T) {
	const depth = 40
	for _, form := range []string{"(%s) BETWEEN SYMMETRIC true AND false", "CASE %s WHEN true THEN true WHEN false THEN false END",
		"(%s) IN (id = 1, id = 2)", "(%s, 1) < (true, 2)"} {
		text := "id > 0"
		for range depth {
			text = fmt.Sprintf(form, text)
		}
		nodes := 0
		s := mustBind(t, "SELECT "+text+" FROM t")
		if plan.Exprs(s.Root)[0].Any(func(*expr.Expr) bool { nodes++; return nodes > 200*depth }) {
			t.Errorf("%s: the expression grows faster than its text", form)
		}
	}
}

func TestPartitionKey(t *testing.T) {
	for text, want := range map[string]pgerror.Code{
		"date_trunc('day', at)": "",
		"at::date":              "",
		"at > now()":            pgerror.InvalidObjectDefinition,
		"age(at)":               pgerror.InvalidObjectDefinition,
		"1":                     pgerror.InvalidObjectDefinition,
		"max(at)":               pgerror.GroupingError,
		"(SELECT at)":           pgerror.FeatureNotSupported,
	} {
		node, err := parse.Expr(text)
		if err != nil {
			t.Fatal(err)
		}
		key, _, err := bind.PartitionKey(types.DefaultEnv(), node, table)
		if want != "" && !pgerror.Is(err, want) || want == "" && (err != nil || !slices.Equal(key.Columns().List(), []expr.ColumnID{4})) {
			t.Errorf("%s: got error %v, want code %q", text, err, want)
		}
	}
}
