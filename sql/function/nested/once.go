package nested

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Once is the set of its argument alone, for a plain function among set-returning ones in ROWS FROM.
var Once = function.Internal(&function.Def{Name: "once", Args: function.Args(types.Any), Result: types.Any,
	NewSeries: func(_ *function.Call, args []vector.Value) (function.Series, error) { return &once{args}, nil }})

type once struct{ rest []vector.Value }

func (s *once) Next(out *vector.Vector, _ int) error {
	for _, value := range s.rest {
		out.PushValue(value)
	}
	s.rest = nil
	return nil
}
