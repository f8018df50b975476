package partitionfn

import (
	"testing"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// call returns the text of a result, or of the error.
func call(t *testing.T, d *function.Def, first string, typ *types.Type, second string) string {
	c := &function.Call{Env: types.DefaultEnv(), ArgTypes: function.Args(d.Args[0], typ), Result: d.Result, Rows: 1, Out: vector.New(d.Result.Kind)}
	for i, text := range []string{first, second} {
		c.Args = append(c.Args, vector.New(c.ArgTypes[i].Kind))
		if err := c.ArgTypes[i].ParseText(c.Env, []byte(text), types.NoMod, c.Args[i]); err != nil {
			t.Fatal(err)
		}
	}
	if err := d.Kernel(c); err != nil {
		return err.Error()
	}
	return d.Result.Text(c.Env, c.Out.Get(0))
}

// The buckets are part of the storage format. They come from the reference implementation of XXH3.
func TestBucketsNeverChange(t *testing.T) {
	d := function.Find("bucket", types.Int4, types.AnyElement)
	for _, c := range []struct {
		t           *types.Type
		value, want string
	}{
		{types.Int2, "-7", "804410"},
		{types.Int4, "-7", "804410"},
		{types.Int8, "-7", "804410"},
		{types.Int8, "0", "779224"},
		{types.Date, "2000-02-01", "71969"},
		{types.Timestamp, "2000-01-01 00:00:01", "172480"},
		{types.Text, "pimento", "639231"},
		{types.Varchar, "pimento", "639231"},
		{types.Bytea, "pimento", "639231"},
		{types.Bpchar, "pimento  ", "639231"},
		{types.Text, "", "175880"},
		{types.Bool, "true", "879623"},
		{types.Numeric, "1.5", "723592"},
		{types.Numeric, "1.500", "723592"},
		{types.Float8, "0", "717439"},
		{types.Float8, "-0", "717439"},
		{types.UUID, "a0eebc999c0b4ef8bb6d6bb9bd380a11", "335440"},
	} {
		if got := call(t, d, "1000000", c.t, c.value); got != c.want {
			t.Errorf("%s %q is in bucket %s, want %s", c.t, c.value, got, c.want)
		}
	}
	for _, count := range []string{"0", "1000001"} {
		if got := call(t, d, count, types.Int4, "1"); got != "number of buckets must be between 1 and 1000000" {
			t.Errorf("%s buckets give %s", count, got)
		}
	}
}

func TestTruncate(t *testing.T) {
	for _, c := range []struct {
		t                  *types.Type
		width, value, want string
	}{
		{types.Int4, "10", "19", "10"},
		{types.Int4, "10", "-1", "-10"},
		{types.Int2, "10", "-32768", "smallint out of range"},
		{types.Int8, "10", "-9223372036854775808", "bigint out of range"},
		{types.Int8, "0", "1", "truncation width must be greater than zero"},
		{types.Numeric, "10", "-0.50", "-10"},
		{types.Numeric, "10", "-20.0", "-20"},
		{types.Numeric, "10", "-100000000000000000000.5", "-100000000000000000010"},
		{types.Numeric, "10", "NaN", "NaN"},
		{types.Text, "2", "éèa", "éè"},
	} {
		if got := call(t, function.Find("truncate", types.Int8, c.t), c.width, c.t, c.value); got != c.want {
			t.Errorf("truncate(%s, %s) is %s, want %s", c.width, c.value, got, c.want)
		}
	}
}
