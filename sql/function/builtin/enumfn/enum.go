// Package enumfn is the functions of enums. They read the labels of their argument's type, so they take NULL.
package enumfn

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declare := func(name string, result *types.Type, push func(*function.Call, int) error, args ...*types.Type) {
		function.Register(&function.Def{Name: name, Args: args, Result: result, Volatility: function.Stable, Kernel: function.EachRow(push)})
	}
	enum := types.AnyEnum
	declare("enum_first", enum, func(c *function.Call, _ int) error { return pushLabel(c, 0) }, enum)
	declare("enum_last", enum, func(c *function.Call, _ int) error { return pushLabel(c, len(c.Result.Labels)-1) }, enum)
	declare("enum_range", types.AnyArray, pushRange, enum)
	declare("enum_range", types.AnyArray, pushRange, enum, enum)
}

func pushLabel(c *function.Call, place int) error {
	if len(c.Result.Labels) == 0 {
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "enum %s contains no values", c.Result)
	}
	label := &c.Result.Labels[place]
	c.Out.PushBytes(label.Key)
	return label.CheckUsable(c.Env, c.Result.SQLName)
}

func pushRange(c *function.Call, row int) error {
	labels := c.ArgTypes[0].Labels
	from, to := 0, len(labels)
	if len(c.Args) == 2 && !c.Args[0].IsNull(row) {
		from, _ = labels.Search(c.Args[0].Bytes(row))
	}
	if len(c.Args) == 2 && !c.Args[1].IsNull(row) {
		last, _ := labels.Search(c.Args[1].Bytes(row))
		to = min(last+1, to)
	}
	for i := from; i < to; i++ {
		if err := labels[i].CheckUsable(c.Env, c.ArgTypes[0].SQLName); err != nil {
			return err
		}
	}
	s := function.State[struct {
		keys  vector.Vector
		array []byte
	}](c)
	if s.keys.Len() == 0 {
		s.keys.Reset(vector.Bytes)
		for _, label := range labels {
			s.keys.PushBytes(label.Key)
		}
	}
	s.array = types.AppendList(s.array[:0], &s.keys, from, max(from, to))
	c.Out.PushBytes(s.array)
	return c.CheckCancelled(row)
}
