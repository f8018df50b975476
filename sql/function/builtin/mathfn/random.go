package mathfn

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	float8 := types.Float8
	function.Register(
		&function.Def{Name: "random", Result: float8, Volatility: function.Volatile, Strict: true, DrawsRandom: true, Kernel: random},
		&function.Def{Name: "random_normal", Args: function.Args(float8, float8), ArgNames: []string{"mean", "stddev"},
			Defaults: []vector.Value{vector.ValueOf(vector.Float64, 0.0), vector.ValueOf(vector.Float64, 1.0)},
			Result:   float8, Volatility: function.Volatile, Strict: true, DrawsRandom: true, Kernel: randomNormal},
		function.Strict("setseed", function.Volatile, function.Args(float8), types.Void, function.EachRow(setSeed)),
	)
}

func random(c *function.Call) error {
	c.Env.Random.Uniform(vector.Alloc[float64](c.Out, vector.Float64, c.Rows))
	return nil
}

func randomNormal(c *function.Call) error {
	out := vector.Alloc[float64](c.Out, vector.Float64, c.Rows)
	c.Env.Random.Normal(out)
	for row, z := range out {
		out[row] = function.Arg[float64](c, 0, row) + function.Arg[float64](c, 1, row)*z
	}
	return nil
}

func setSeed(c *function.Call, row int) error {
	switch seed := function.Arg[float64](c, 0, row); {
	case c.Env.Random == nil:
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cannot call setseed outside a session")
	case seed >= -1 && seed <= 1:
		c.Env.Random.Seed(seed)
		c.Out.PushString("")
		return nil
	default:
		return pgerror.New(pgerror.InvalidParameterValue, "setseed parameter %.6g is out of allowed range [-1,1]", seed)
	}
}
