package mathfn

import (
	"math/rand/v2"
	"testing"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/function/builtin/mathfn/internal/wrapping"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var exactOperators = map[string]func(x, y number) number{"+": number.Add, "-": number.Sub, "*": number.Mul}

func newCall(t *types.Type, rows int, args ...*vector.Vector) *function.Call {
	return &function.Call{Env: types.DefaultEnv(), Args: args, Result: t, Rows: rows, Out: vector.New(t.Kind)}
}

// randomOperands returns two vectors of the given rows, at most one of them constant.
func randomOperands(r *rand.Rand, kind vector.Kind, rows int, filler func() func(*vector.Vector)) (a, b *vector.Vector) {
	operands, constant := [2]*vector.Vector{vector.New(kind), vector.New(kind)}, r.IntN(3)
	for i, v := range operands {
		push := filler()
		if push(v); i == constant {
			v.MakeConstant(rows)
		}
		for v.Len() < rows {
			push(v)
		}
	}
	return operands[0], operands[1]
}

func TestIntegerOverflowIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, typ := range function.Args(types.Int2, types.Int4, types.Int8) {
		size := 8 * int(typ.Size)
		for range 3000 {
			const rows = 3
			a, b := randomOperands(r, typ.Kind, rows, func() func(*vector.Vector) {
				shift := 64 - size + r.IntN(size)*r.IntN(2)
				return func(v *vector.Vector) {
					value, _ := vector.IntValue(typ.Kind, [...]int64{int64(r.Uint64()), -1 << 63, 1<<63 - 1}[r.IntN(3)]>>shift)
					v.PushValue(value)
				}
			})
			for symbol, exact := range exactOperators {
				c := newCall(typ, rows, a, b)
				err, overflows := function.FindOperator(symbol, typ, typ).Kernel(c), false
				for row := range rows {
					x, y := a.Get(row).Int(), b.Get(row).Int()
					want, fits64 := exact(decimal.New(x, 0), decimal.New(y, 0)).Int64()
					_, fits := vector.IntValue(typ.Kind, want)
					if overflows = overflows || !fits || !fits64; err == nil && (overflows || c.Out.Get(row).Int() != want) {
						t.Fatalf("%s: %d %s %d = %d", typ, x, symbol, y, c.Out.Get(row).Int())
					}
				}
				if overflows != pgerror.Is(err, pgerror.NumericValueOutOfRange) {
					t.Fatalf("%s %s: error %v without an overflow", typ, symbol, err)
				}
			}
		}
	}
}

func TestNumericFormsGiveOneAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		const rows = 3
		a, b := randomOperands(r, vector.Decimal64, rows, func() func(*vector.Vector) {
			scale, mixed, factors, shift := r.IntN(22), r.IntN(8) == 0, max(r.IntN(6)-3, 0), r.IntN(64)
			return func(v *vector.Vector) {
				if mixed {
					scale = r.IntN(22)
				}
				n := decimal.New(int64(r.Uint64())>>shift, scale)
				for range factors {
					n = n.Mul(decimal.New(r.Int64(), 0))
				}
				v.PushNumber(n)
			}
		})
		for symbol, exact := range exactOperators {
			c := newCall(types.Numeric, rows, a, b)
			if err := function.FindOperator(symbol, types.Numeric, types.Numeric).Kernel(c); err != nil {
				t.Fatal(err)
			}
			for row := range rows {
				if got, want := c.Out.Number(row), exact(a.Number(row), b.Number(row)); got.String() != want.String() {
					t.Fatalf("%v %s %v = %v, want %v", a.Number(row), symbol, b.Number(row), got, want)
				}
			}
		}
	}
}

func TestVectorLoopsAgreeWithPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		rows := 1 + r.IntN(40)
		a, b := randomOperands(r, vector.Int64, rows, func() func(*vector.Vector) {
			shift := r.IntN(64)
			return func(v *vector.Vector) { vector.Push(v, int64(r.Uint64())>>(shift*min(r.IntN(30), 1))) }
		})
		for _, op := range []operator{'+', '-', '*'} {
			got, want := make([]int64, rows), make([]int64, rows)
			x, y := vector.Values[int64](a), vector.Values[int64](b)
			certain, portablyCertain := wrapping.Int64(byte(op), got, x, y), wrapping.Compute(byte(op), want, x, y)
			for row := range got {
				if got[row] != want[row] || portablyCertain && !certain || certain && overflowed(op, x[row&a.Mask()], y[row&b.Mask()], got[row]) {
					t.Fatalf("%v %c %v = %v, %v; want %v, %v", x, op, y, got, certain, want, portablyCertain)
				}
			}
		}
	}
}

func BenchmarkNumeric(b *testing.B) {
	prices, one := vector.New(vector.Decimal64), vector.New(vector.Decimal64)
	for row := range vector.BatchRows {
		prices.PushDecimal64(int64(row)*977+1, 2)
	}
	one.SetConstant(vector.Decimal64, vector.ValueOf(vector.Decimal64, int64(1)), vector.BatchRows)
	for symbol, left := range map[string]*vector.Vector{"-": one, "*": prices, "/": prices} {
		b.Run(function.FindOperator(symbol, types.Numeric, types.Numeric).Name, func(b *testing.B) {
			c, kernel := newCall(types.Numeric, vector.BatchRows, left, prices), function.FindOperator(symbol, types.Numeric, types.Numeric).Kernel
			for b.Loop() {
				c.Out.Reset(vector.Decimal64)
				if err := kernel(c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
