package patternfn

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/function/builtin/textfn"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// checkLike compares LIKE under a constant pattern with the equivalent regular expression.
func checkLike(t *testing.T, text, pattern string) {
	expression, escaped := "(?s)^", false
	for _, r := range pattern {
		switch {
		case !escaped && r == '\\':
			escaped = true
		case !escaped && r == '%':
			expression += ".*"
		case !escaped && r == '_':
			expression += "."
		default:
			expression, escaped = expression+regexp.QuoteMeta(string(r)), false
		}
	}
	c := &function.Call{Env: types.DefaultEnv(), ArgTypes: function.Args(types.Text, types.Text), Rows: 1, Out: vector.New(vector.Bool)}
	for _, s := range []string{text, pattern} {
		v := vector.New(vector.Bytes)
		v.SetConstant(vector.Bytes, vector.StringValue(s), 1)
		c.Args = append(c.Args, v)
	}
	if err := (likeOperator{}).run(c); err != nil {
		if !escaped {
			t.Fatalf("%q LIKE %q: %v", text, pattern, err)
		}
	} else if got := vector.Values[bool](c.Out)[0]; got != (!escaped && regexp.MustCompile(expression+"$").MatchString(text)) {
		t.Fatalf("%q LIKE %q is %v", text, pattern, got)
	}
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(count int, alphabet string) string {
		runes := make([]rune, count)
		for i := range runes {
			runes[i] = []rune(alphabet)[r.IntN(utf8.RuneCountInString(alphabet))]
		}
		return string(runes)
	}
	for range 20000 {
		checkLike(t, pick(r.IntN(14), "aaab€%"), pick(r.IntN(7), `aab€%%%__\`))
	}
	checkLike(t, strings.Repeat("a", 2000), strings.Repeat("%a", 40)+"%b%")
}

func TestOnlyTwoLettersFoldIntoASCII(t *testing.T) {
	for r := rune(utf8.RuneSelf); r <= utf8.MaxRune; r++ {
		if lower := textfn.AppendLower(nil, utf8.AppendRune(nil, r)); lower[0] < utf8.RuneSelf && lower[0] != 'i' && lower[0] != 'k' {
			t.Errorf("%U folds to %q", r, lower)
		}
	}
}

func FuzzLike(f *testing.F) {
	f.Add("special requests", `%sp_c%\r%s`)
	f.Fuzz(func(t *testing.T, text, pattern string) {
		if types.CheckText([]byte(text)) == nil && types.CheckText([]byte(pattern)) == nil {
			checkLike(t, text, pattern)
		}
	})
}
