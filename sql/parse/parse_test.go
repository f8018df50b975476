package parse

import (
	"slices"
	"strings"
	"testing"

	"pimento/sql/pgerror"
)

func TestStatementTexts(t *testing.T) {
	const sql = " ;SELECT ';' ; ;\nSELECT 2\n"
	statements, err := Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, s := range statements {
		texts = append(texts, s.Text, sql[s.Start:s.End])
	}
	if !slices.Equal(texts, []string{"SELECT ';'", "SELECT ';'", "SELECT 2", "SELECT 2"}) {
		t.Errorf("got %q", texts)
	}
}

func TestExpr(t *testing.T) {
	node, err := Expr("a + 1")
	if e := node.GetAExpr(); err != nil || e.Location != 2 || e.Lexpr.GetColumnRef().Location != 0 {
		t.Errorf("got %v, %v", node, err)
	}
	for _, text := range []string{"", "a b", "a, b", "a FROM t", "1; SELECT 2", "1 +", "1 UNION SELECT 2"} {
		if _, err := Expr(text); !pgerror.Is(err, pgerror.SyntaxError) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestInvalidEncoding(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT '\xc3('": ": 0xc3 0x28", "SELECT 1\x00": ": 0x00", `SELECT E'\xff'`: ": 0xff",
	} {
		if _, err := Parse(sql); !pgerror.Is(err, pgerror.CharacterNotInRepertoire) || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%q: got %v", sql, err)
		}
	}
}

// shape is head + n×open + middle + n×close.
type shape struct{ head, open, middle, close string }

func (s shape) text(n int) string {
	return s.head + strings.Repeat(s.open, n) + s.middle + strings.Repeat(s.close, n)
}

var deepShapes = []shape{
	{"SELECT ", "", "1", "+1"},
	{"SELECT ", "", "1", "::int"},
	{"SELECT ", "", "1", " IS NULL"},
	{"SELECT ", "", "1", " ISNULL"},
	{"SELECT ", "", "1", " COLLATE c"},
	{"SELECT ", "", "1", " AT TIME ZONE z"},
	{"SELECT ", "", "1", " IN (1, 2)"},
	{"SELECT ", "", "1", " OPERATOR(s.+) 1"},
	{"SELECT ", "", "1", " BETWEEN 1 AND 2 ISNULL"},
	{"SELECT ", "", "1", " + t.and"},
	{"SELECT ", "", "1", " + CASE WHEN a THEN t.end ELSE 1 END"},
	{"SELECT ", "", "1", " || E'a'\n'\\', '"},
	{"SELECT ", "", "1", " || $a$,$$a$ /* /* */ , */"},
	{"SELECT ", "NOT ", "a", ""},
	{"SELECT ", "+-", "a", ""},
	{"SELECT ", "(", "1", "+1)"},
	{"SELECT ", "(", "a", ")[1]"},
	{"SELECT ", "f(a OR b AND ", "1", ")"},
	{"SELECT ", "ARRAY[", "1", "]"},
	{"SELECT ", "CASE WHEN a THEN b ELSE ", "1", " END"},
	{"SELECT ", "(SELECT a OR b AND ", "1", ")"},
	{"", "WITH w AS (", "SELECT 1", ") SELECT 1"},
	{"", "", "SELECT 1", " UNION ALL SELECT 1, 2"},
	{"", "", "SELECT 1", " UNION SELECT 1 case UNION SELECT 1 end"},
	{"SELECT FROM ", "", "t", " JOIN t ON a AND b"},
	{"SELECT FROM ", "t JOIN ", "t", " ON a"},
}

// Every shape parses up to the guard's limit, and is refused beyond it.
func TestDepth(t *testing.T) {
	for _, s := range deepShapes {
		limit := 1
		for step := maxDepth; step > 0; step /= 2 {
			if new(survey).run(s.text(limit+step)) == nil {
				limit += step
			}
		}
		if _, err := Parse(s.text(500)); err != nil {
			t.Errorf("%q: %v", s, err)
		}
		// The grammar's own stack may fill up first.
		if _, err := Parse(s.text(limit)); err != nil && !pgerror.Is(err, pgerror.StatementTooComplex) {
			t.Errorf("%q at depth %d: %v", s, limit, err)
		}
		if _, err := Parse(s.text(100_000)); !pgerror.Is(err, pgerror.StatementTooComplex) {
			t.Errorf("%q: got %v", s, err)
		}
	}
}

func TestDepthAddsUpAcrossBrackets(t *testing.T) {
	s := shape{"SELECT ", "(", "1", strings.Repeat("+1", 500) + ")"}
	if _, err := Parse(s.text(200)); !pgerror.Is(err, pgerror.StatementTooComplex) {
		t.Errorf("got %v", err)
	}
}

func TestFlatListsAreUnlimited(t *testing.T) {
	for _, s := range []shape{
		{"SELECT a IN (", "-1, ", "1)", ""},
		{"VALUES ", "(1 + 1), ", "(1)", ""},
		{"SELECT ", "a = 1 AND NOT b BETWEEN 1 AND 2 OR ", "c", ""},
		{"SELECT CASE ", "WHEN a = 1 THEN -1 ", "END", ""},
		{"", "SELECT 1 + 1 UNION SELECT 2;", "", ""},
	} {
		if err := new(survey).run(s.text(3 * maxDepth)); err != nil {
			t.Errorf("%q: %v", s, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range dialectCases {
		f.Add(c.sql)
	}
	for _, s := range deepShapes {
		f.Add(s.text(2))
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if _, err := Parse(sql); err != nil {
			if e := pgerror.From(err); e.Code == pgerror.InternalError || e.Offset > len(sql)+1 {
				t.Fatalf("%s at %d", e.Message, e.Offset)
			}
		}
		checkTemplate(t, sql, strings.NewReplacer("1", "207", "a", "''é").Replace)
	})
}

func TestGrammarErrorsHavePostgreSQLsCodes(t *testing.T) {
	for sql, want := range map[string]pgerror.Code{
		"CREATE ROLE none": "42939", "CREATE ROLE current_user": "42939", "SET CATALOG 'x'": "0A000",
		"CREATE TABLE t (a int, CHECK (a > 0) DEFERRABLE)": "0A000", "CREATE TABLE t (a int REFERENCES t ON UPDATE SET NULL (a))": "0A000",
		"ALTER INDEX i ALTER 0 SET STATISTICS 1": "22023", "SELECT 1 2 ' is reserved'": "42601", "SELECT 1 ' cannot be marked '": "42601",
		"ALTER ROLE r PASSWORD $1": "42601", "CREATE USER r ENCRYPTED PASSWORD /**/ $1": "42601",
	} {
		if _, err := Parse(sql); !pgerror.Is(err, want) {
			t.Errorf("%q: got %v, want %s", sql, err, want)
		}
	}
}
