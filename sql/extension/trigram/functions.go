package trigram

import (
	"cmp"
	"strconv"

	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// measure is one of the three kinds of similarity.
type measure struct {
	name    string
	compute func(m *measurer, c *function.Call, a, b string) (float32, error)
}

func extent(wholeWords bool) func(*measurer, *function.Call, string, string) (float32, error) {
	return func(m *measurer, c *function.Call, a, b string) (float32, error) {
		return m.bestExtent(c, a, b, wholeWords)
	}
}

var (
	whole      = measure{"similarity", (*measurer).similarity}
	word       = measure{"word_similarity", extent(false)}
	strictWord = measure{"strict_word_similarity", extent(true)}
)

func init() {
	extension.Register(&extension.Extension{Name: "pg_trgm", Versions: []string{"1.3", "1.4", "1.5", "1.6"},
		Comment: "text similarity measurement and index searching based on trigrams",
		Unbuilt: []string{"gin_extract_query_trgm", "gin_extract_value_trgm", "gin_trgm_consistent", "gin_trgm_triconsistent",
			"gtrgm_compress", "gtrgm_consistent", "gtrgm_decompress", "gtrgm_distance", "gtrgm_in", "gtrgm_options", "gtrgm_out",
			"gtrgm_penalty", "gtrgm_picksplit", "gtrgm_same", "gtrgm_union"},
		Functions: []*function.Def{
			function.Strict1("set_limit", function.Volatile, types.Float4, types.Float4, setLimit),
			function.Strict("show_limit", function.Stable, nil, types.Float4, function.PerRow(func(c *function.Call, _ int) (float32, error) {
				limit, err := whole.threshold(c.Env)
				return float32(limit), err
			})),
			function.Strict("show_trgm", function.Immutable, function.Args(types.Text), types.Text.Array, function.EachRow(show)),
			whole.plain(), whole.test("_op", "%"), whole.distance("_dist", "<->"),
			word.plain(), word.test("_op", "<%"), word.distance("_dist_op", "<<->"),
			word.commuted().test("_commutator_op", "%>"), word.commuted().distance("_dist_commutator_op", "<->>"),
			strictWord.plain(), strictWord.test("_op", "<<%"), strictWord.distance("_dist_op", "<<<->"),
			strictWord.commuted().test("_commutator_op", "%>>"), strictWord.commuted().distance("_dist_commutator_op", "<->>>"),
		},
		OperatorClasses: []extension.OperatorClass{
			{Name: "gist_trgm_ops", Method: "gist", Input: types.Text},
			{Name: "gin_trgm_ops", Method: "gin", Input: types.Text},
		}})
}

func (m measure) commuted() measure {
	return measure{m.name, func(state *measurer, c *function.Call, a, b string) (float32, error) {
		return m.compute(state, c, b, a)
	}}
}

func (m measure) setting() string { return "pg_trgm." + m.name + "_threshold" }

func (m measure) threshold(env *types.Env) (float64, error) {
	if env.Session == nil {
		return 0, pgerror.Unsupported("reading %s outside a session", m.setting())
	}
	text, err := env.Session.Setting(m.setting())
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(text, 64)
}

func setLimit(env *types.Env, limit float32) (float32, error) {
	_, err := whole.threshold(env)
	if err == nil {
		_, err = env.Session.SetSetting(whole.setting(), types.Float4.Text(env, vector.ValueOf(vector.Float32, limit)), false)
	}
	return limit, err
}

// kernel makes each row's result from its similarity.
func kernel[R any](m measure, result func(float32) R) function.Kernel {
	return function.PerRow(func(c *function.Call, row int) (R, error) {
		similarity, err := m.compute(function.State[measurer](c), c, function.String(c.Args[0], row), function.String(c.Args[1], row))
		return result(similarity), cmp.Or(err, c.CheckCancelled(row))
	})
}

var operands = function.Args(types.Text, types.Text)

func (m measure) plain() *function.Def {
	return function.Strict(m.name, function.Immutable, operands, types.Float4, kernel(m, func(s float32) float32 { return s }))
}

func (m measure) distance(suffix, symbol string) *function.Def {
	return function.Strict(m.name+suffix, function.Immutable, operands, types.Float4, kernel(m, func(s float32) float32 { return 1 - s })).As(symbol)
}

func (m measure) test(suffix, symbol string) *function.Def {
	return function.Strict(m.name+suffix, function.Stable, operands, types.Bool, func(c *function.Call) error {
		threshold, err := m.threshold(c.Env)
		if err != nil {
			return err
		}
		return kernel(m, func(s float32) bool { return float64(s) >= threshold })(c)
	}).As(symbol)
}

func show(c *function.Call, row int) error {
	var shown []string
	for _, t := range function.State[sequence](c).set(function.String(c.Args[0], row)) {
		shown = append(shown, t.String())
	}
	c.Out.PushValue(types.StringList(shown...))
	return c.CheckCancelled(row)
}
