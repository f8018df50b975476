package jsonfn

import (
	"bytes"
	"testing"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const order = `{"id": 1234567, "customer": {"name": "Ada \"L\"", "tier": 2}, "tags": ["new", "gift"], "total": 99.50}`

// operatorCall returns a run of an operator over a batch of documents and a constant.
func operatorCall(t testing.TB, symbol string, left, right *types.Type, operand string) func() {
	def, env := function.FindOperator(symbol, left, right), types.DefaultEnv()
	c := &function.Call{Env: env, ArgTypes: def.Args, Result: def.Result, Rows: vector.BatchRows, Out: vector.New(def.Result.Kind)}
	for i, text := range []string{order, operand} {
		value, err := def.Args[i].Parse(env, text, types.NoMod)
		if err != nil {
			t.Fatal(err)
		}
		v := vector.New(def.Args[i].Kind)
		if v.SetConstant(v.Kind, value, c.Rows); i == 0 {
			v = v.Clone()
		}
		c.Args = append(c.Args, v)
	}
	return func() {
		c.Out.Reset(def.Result.Kind)
		if err := def.Kernel(c); err != nil || c.Out.Len() != c.Rows || c.Out.NullCount() > 0 {
			t.Fatalf("%s gives %d rows, %d of them NULL, and %v", symbol, c.Out.Len(), c.Out.NullCount(), err)
		}
	}
}

var commonOperators = []struct {
	symbol      string
	left, right *types.Type
	operand     string
}{
	{"->", jsonb, text, "customer"}, {"->>", jsonb, text, "total"}, {"#>>", jsonb, texts, "{tags,-1}"},
	{"->", types.JSON, text, "customer"}, {"#>>", types.JSON, texts, "{customer,name}"},
	{"@>", jsonb, jsonb, `{"tags": ["gift"], "total": 99.5}`}, {"?", jsonb, text, "tags"}, {"?|", jsonb, texts, "{x,id}"},
	{"@?", jsonb, types.JSONPath, `$.tags[*] ? (@ == "gift")`}, {"@@", jsonb, types.JSONPath, `$.total > 50`},
	{"||", jsonb, jsonb, `{"a": 1}`},
}

func TestCommonOperatorsDoNotAllocate(t *testing.T) {
	for _, op := range commonOperators {
		run := operatorCall(t, op.symbol, op.left, op.right, op.operand)
		for range 3 { // the output's memory grows to fit
			run()
		}
		if n := testing.AllocsPerRun(3, run); n > 0 {
			t.Errorf("%s %s %s allocates %v times in a batch", op.left, op.symbol, op.right, n)
		}
	}
}

func BenchmarkOperators(b *testing.B) {
	for _, op := range commonOperators {
		b.Run(op.left.Name+op.symbol, func(b *testing.B) {
			run := operatorCall(b, op.symbol, op.left, op.right, op.operand)
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*vector.BatchRows), "ns/row")
		})
	}
}

// FuzzSkipping checks that the parts found by skipping through text are those that the parser finds.
func FuzzSkipping(f *testing.F) {
	for _, seed := range []string{order, " [ ] ", "{\n}", `[[],{},1,"]\\",[ 2 ] ]`, `{"\u0061" : 1 , "a":{"b":"}"}}`, `[0]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		want, err := new(json.Builder).FromText(source)
		if err != nil {
			return
		}
		var b json.Builder
		var scratch []byte
		var rebuild func(n node)
		rebuild = func(n node) {
			if n.kind().IsScalar() {
				scalar, err := new(json.Builder).FromText(n.data)
				if err != nil {
					t.Fatalf("%q: %v", n.data, err)
				}
				b.Value(scalar)
				return
			}
			b.Begin(n.kind())
			for key, value := range n.all() {
				if key != nil {
					b.Key(n.decodeKey(key, &scratch))
				}
				rebuild(value)
			}
			b.End()
		}
		rebuild(rootOf(types.JSON, source))
		if got, _ := b.Finish(); !bytes.Equal(got, want) {
			t.Fatalf("got %s", got.AppendText(nil))
		}
	})
}
