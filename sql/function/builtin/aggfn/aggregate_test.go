package aggfn

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func start(d *function.Def, groups int) function.Aggregate {
	a := d.NewAggregate(&function.Call{Env: types.DefaultEnv(), ArgTypes: d.Args, Result: d.Result})
	a.Grow(groups)
	return a
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mergedResults deals batches out to two workers, merges them, and returns each group's result as text.
func mergedResults(t *testing.T, d *function.Def, groupCount int, groups [][]uint32, batches []*vector.Vector) []string {
	workers := []function.Aggregate{start(d, groupCount), start(d, groupCount)}
	for i, v := range batches {
		must(t, workers[2*i/len(batches)].Update(groups[i], []*vector.Vector{v, v}, v.Len()))
	}
	merged, out := start(d, groupCount), vector.New(d.Result.Kind)
	for _, worker := range workers {
		must(t, merged.Merge(worker, vector.Identity(groupCount), vector.Identity(groupCount)))
	}
	must(t, merged.Finish(0, groupCount, out))
	results := make([]string, groupCount)
	for group := range results {
		if !out.IsNull(group) {
			results[group] = d.Result.Text(types.DefaultEnv(), out.Get(group))
		}
	}
	return results
}

func TestNumericAggregatesAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		groupCount := []int{1, 3, fewGroups, 300}[r.IntN(4)]
		members := make([][]decimal.Number, groupCount)
		batches, groups := make([]*vector.Vector, 4), make([][]uint32, 4)
		for i := range batches {
			batches[i] = vector.New(vector.Decimal64)
			scale, mixed, factors := r.IntN(3)*r.IntN(12), r.IntN(6) == 0, max(r.IntN(7)-4, 0)
			shift := []int{0, 64 - laneValueBits - 1, 64 - laneValueBits, 50}[r.IntN(4)]
			for range 1 + r.IntN(600) {
				if mixed {
					scale = r.IntN(30)
				}
				n, group := decimal.New(int64(r.Uint64())>>shift, scale), r.IntN(groupCount)
				for range factors {
					n = n.Mul(decimal.New(r.Int64(), 0))
				}
				batches[i].PushNumber(n)
				groups[i], members[group] = append(groups[i], uint32(group)), append(members[group], n)
			}
			if groupCount == 1 && r.IntN(2) == 0 {
				groups[i] = nil
			}
		}
		for _, name := range []string{"sum", "avg", "min", "max"} {
			for group, got := range mergedResults(t, function.Find(name, types.Numeric), groupCount, groups, batches) {
				if want := slowly(name, members[group]); got != want {
					t.Fatalf("%s of group %d of %d is %s, want %s", name, group, groupCount, got, want)
				}
			}
		}
		for group, got := range mergedResults(t, function.Find("count"), groupCount, groups, batches) {
			if got != fmt.Sprint(len(members[group])) {
				t.Fatalf("count of group %d is %s, want %d", group, got, len(members[group]))
			}
		}
	}
}

func slowly(name string, values []decimal.Number) string {
	if len(values) == 0 {
		return ""
	}
	result := values[0]
	for _, n := range values[1:] {
		switch order := n.Compare(result); {
		case name == "sum" || name == "avg":
			result = result.Add(n)
		case name == "min" && order <= 0, name == "max" && order >= 0:
			result = n
		}
	}
	if name == "avg" {
		result, _ = result.Div(decimal.New(int64(len(values)), 0))
	}
	return result.String()
}

func TestFullLanesDoNotOverflow(t *testing.T) {
	for _, x := range []int64{1<<(laneValueBits-1) - 1, -1 << (laneValueBits - 1), 1 << (laneValueBits - 1)} {
		v := vector.New(vector.Int64)
		for range vector.BatchRows {
			vector.Push(v, x)
		}
		got := mergedResults(t, function.Find("avg", types.Int8), 1, [][]uint32{zeroGroups[:]}, []*vector.Vector{v})
		if n, _ := decimal.Parse(got[0]); n.Compare(decimal.New(x, 0)) != 0 {
			t.Errorf("the average of many %d is %s", x, got[0])
		}
	}
}

func TestMergingChangesNoResult(t *testing.T) {
	for _, c := range []struct {
		name   string
		args   []*types.Type
		values [4]string
		want   string
	}{
		{"string_agg", function.Args(types.Text, types.Text), [4]string{"a", "bb", "c", "d"}, "abbbbccdd"},
		{"max", function.Args(types.Text), [4]string{"a", "a much longer string", "b", "ab"}, "b"},
		{"min", function.Args(types.Int2), [4]string{"32767", "5", "-3", "7"}, "-3"},
		{"max", function.Args(types.Float8), [4]string{"1", "NaN", "Infinity", "2"}, "NaN"},
		{"var_pop", function.Args(types.Float8), [4]string{"1", "3", "5", "7"}, "5"},
		{"var_samp", function.Args(types.Int4), [4]string{"1", "3", "5", "7"}, "6.6666666666666667"},
		{"covar_pop", function.Args(types.Float8, types.Float8), [4]string{"1", "3", "5", "7"}, "5"},
		{"avg", function.Args(types.Interval), [4]string{"1 day", "2 days", "3 days", "4 days"}, "2 days 12:00:00"},
		{"bit_xor", function.Args(types.Int8), [4]string{"1", "2", "4", "1"}, "6"},
	} {
		var batches []*vector.Vector
		for _, text := range c.values {
			v := vector.New(c.args[0].Kind)
			must(t, c.args[0].ParseText(types.DefaultEnv(), []byte(text), types.NoMod, v))
			batches = append(batches, v)
		}
		if got := mergedResults(t, function.Find(c.name, c.args...), 2, make([][]uint32, 4), batches); got[0] != c.want || got[1] != "" {
			t.Errorf("%s of %v is %q, want %s and NULL", c.name, c.values, got, c.want)
		}
	}
}

func BenchmarkSum(b *testing.B) {
	for _, groupCount := range []int{0, 4, 1000} {
		b.Run(fmt.Sprint(groupCount, " groups"), func(b *testing.B) {
			args := []*vector.Vector{vector.New(vector.Decimal64)}
			var groups []uint32
			for row := range vector.BatchRows {
				if args[0].PushDecimal64(int64(row)*977, 2); groupCount > 0 {
					groups = append(groups, uint32(row/3%groupCount))
				}
			}
			a := start(function.Find("sum", types.Numeric), max(groupCount, 1))
			for b.Loop() {
				must(b, a.Update(groups, args, vector.BatchRows))
			}
		})
	}
}
