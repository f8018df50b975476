package numfmtfn

import (
	"testing"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// FuzzTemplate checks that any template gives one row or an error meant for users.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"FM9,990.099PR", `S999V99th "a\"b"`, "9.99EEEE", "RN", "MI9G9D9L"} {
		f.Add("-1234.5", seed)
	}
	f.Fuzz(func(t *testing.T, input, source string) {
		if types.CheckText([]byte(input)) != nil || types.CheckText([]byte(source)) != nil {
			return
		}
		for _, d := range append(function.Named("to_number"), function.Named("to_char")...) {
			c := &function.Call{Env: types.DefaultEnv(), Rows: 1, Out: vector.New(d.Result.Kind),
				Args: []*vector.Vector{vector.New(d.Args[0].Kind), vector.New(vector.Bytes)}}
			c.Args[1].PushString(source)
			if d.Args[0].ParseText(c.Env, []byte(input), types.NoMod, c.Args[0]) != nil {
				continue
			}
			if err := d.Kernel(c); pgerror.Is(err, pgerror.InternalError) || err == nil && c.Out.Len() != 1 {
				t.Fatalf("%s(%q, %q) gives %d rows and %v", d.Name, input, source, c.Out.Len(), err)
			}
		}
	})
}
