package arrayfn

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	array, int4 := types.AnyArray, types.Int4
	function.Register(
		&function.Def{Name: "unnest", Args: function.Args(array), Result: types.AnyElement, Strict: true, NewSeries: unnest},
		&function.Def{Name: "generate_subscripts", Args: function.Args(array, int4), Result: int4, Strict: true, NewSeries: newSubscripts},
		&function.Def{Name: "generate_subscripts", Args: function.Args(array, int4, types.Bool), Result: int4, Strict: true, NewSeries: newSubscripts},
	)
}

func unnest(c *function.Call, args []vector.Value) (function.Series, error) {
	var room dimensions
	rows := function.State[function.Rows](c)
	c.ArgTypes[0].PushElements(room[:0], args[0].Data, rows.Restart(c.Result.Kind))
	return rows, nil
}

type subscripts struct{ next, step, left int32 }

func newSubscripts(c *function.Call, args []vector.Value) (function.Series, error) {
	var room dimensions
	s, dims, axis := function.State[subscripts](c), types.ArrayDims(room[:0], args[0].Data), int(args[1].Int())
	if axis < 1 || axis > len(dims) {
		*s = subscripts{}
	} else if d := dims[axis-1]; len(args) > 2 && vector.As[bool](args[2]) {
		*s = subscripts{next: d.Upper(), step: -1, left: d.Length}
	} else {
		*s = subscripts{next: d.Lower, step: 1, left: d.Length}
	}
	return s, nil
}

// Next implements function.Series.
func (s *subscripts) Next(out *vector.Vector, limit int) error {
	for range min(limit, int(s.left)) {
		vector.Push(out, s.next)
		s.next, s.left = s.next+s.step, s.left-1
	}
	return nil
}
