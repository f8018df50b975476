package plpgsql

import (
	"strings"
	"testing"

	"pimento/catalog"
	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// builtinTypes knows the built-in types by their names in pg_type, and takes every row to be a record.
type builtinTypes struct{}

func (builtinTypes) Type(text string) (*types.Type, int32, error) {
	if t := types.ByName(text); t != nil {
		return t, types.NoMod, nil
	}
	return nil, 0, pgerror.New(pgerror.UndefinedObject, "type %q does not exist", text)
}

func (builtinTypes) ColumnType([]string) (*types.Type, int32, error) {
	return types.Text, types.NoMod, nil
}

func (builtinTypes) RowType([]string) (*types.Type, error) { return types.Record, nil }

func parseSetFunction(body string) error {
	definition := catalog.RoutineDefinition{Body: body, ReturnsSet: true}
	f := &routine.Function{Routine: &catalog.Routine{Name: "f", RoutineDefinition: definition}, Returns: types.Int4}
	p := parser{fn: &function{Function: f}, types: builtinTypes{}, text: body, checkSQL: true}
	return p.parseBody()
}

var validBodies = []string{
	`#variable_conflict use_column
	<<top>> declare a constant int4 not null := 1; b alias for a; c t.c%type; r t%rowtype; begin top.c:=-1; r.x[1].y = 2; end top;`,
	`declare c no scroll cursor (a int4, b text) for select a; r record; begin open c(b := 'x', a := 1); fetch prior from c into r; move backward all in c; close c; end`,
	`begin <<l>> for i in reverse 1..10 by 2 loop continue l when i>1; exit; end loop l; while true loop null; end loop; end`,
	`declare a int4; b int4; begin for a, b in execute 'x' using 1, 2 loop end loop; foreach a slice 1 in array x loop end loop; end`,
	`declare n int4; begin insert into t values (1) returning a into strict n; get diagnostics n = row_count; return query select 1; return next 1; end`,
	`begin case 1 when 1, 2 then perform 1; else assert true, 'x'; end case; if a then elsif b then else end if;
	exception when sqlstate '22012' or others then raise notice E'% %%', sqlerrm using hint = 'x'; raise; end`,
	`begin create function g() returns int begin atomic select case when true then 1 end; end; commit and no chain; end`,
}

func TestParseAccepts(t *testing.T) {
	for _, body := range validBodies {
		if err := parseSetFunction(body); err != nil {
			t.Errorf("%s: %v", body, err)
		}
	}
}

// A body's § marks where the error points.
func TestParseErrorPositions(t *testing.T) {
	for marked, message := range map[string]string{
		`begin §x := 1; end`:                            `"x" is not a known variable`,
		`declare x §nope; begin end`:                    `type "nope" does not exist`,
		`declare x int4; §x int4; begin end`:            `duplicate declaration at or near "x"`,
		`declare x int4; begin x := 1 §2; end`:          `syntax error at or near "2"`,
		`begin perform 1 §2; end`:                       `syntax error at or near "2"`,
		`declare x int4; begin select into x 1 §2; end`: `syntax error at or near "2"`,
		`begin if true§; end`:                           `missing "THEN" at end of SQL expression`,
		`begin perform (1§; end`:                        `mismatched parentheses at or near ";"`,
		`begin §exit; end`:                              `EXIT cannot be used outside a loop, unless it has a label`,
		`begin raise §'abc; end`:                        `unterminated quoted string at or near "'abc; end"`,
		`begin null;§`:                                  `syntax error at end of input`,
	} {
		err := parseSetFunction(strings.Replace(marked, "§", "", 1))
		if err == nil {
			t.Errorf("%s: no error", marked)
		} else if e := pgerror.From(err); e.Message != message || e.Offset != strings.Index(marked, "§")+1 {
			t.Errorf("%s: got %q at %d, want %q", marked, e.Message, e.Offset, message)
		}
	}
}

func TestParseLimitsNesting(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("begin ", n) + strings.Repeat("end;", n) }
	if err := parseSetFunction(nested(maxNesting)); err != nil {
		t.Error(err)
	}
	for _, depth := range []int{maxNesting + 1, 1 << 17} {
		if err := parseSetFunction(nested(depth)); !pgerror.Is(err, pgerror.StatementTooComplex) {
			t.Errorf("%d: got %v, want 54001", depth, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, body := range validBodies {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if err := parseSetFunction(body); err != nil && pgerror.From(err).Offset > len(body)+1 {
			t.Errorf("%v is at %d, past the end", err, pgerror.From(err).Offset)
		}
	})
}
