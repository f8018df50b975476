package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxGuesses bounds how often GuessParams binds a statement.
const maxGuesses = 16

// GuessParams is for clients that cannot declare a parameter's type. It returns types with which a statement
// binds, or nil. A parameter gets the type that any of its uses implies, and text if none does.
func GuessParams(cfg Config, node *pg_query.Node, merge parse.MergeClauses) []*types.Type {
	for range maxGuesses {
		b := newBinder(cfg)
		err := func() (err error) {
			defer catch(&err)
			b.top(node, merge)
			return nil
		}()
		guessed := slices.Clone(b.statement.Params)
		orText := func(i int) {
			if guessed[i] == types.Unknown {
				guessed[i] = types.Text
			}
		}
		switch {
		case err == nil:
			return guessed
		case pgerror.Is(err, pgerror.IndeterminateDatatype), pgerror.Is(err, pgerror.AmbiguousParameter):
			for i := range guessed {
				orText(i)
			}
		case pgerror.Is(err, pgerror.DatatypeMismatch): // a polymorphic function has stopped the binder, so later parameters may yet get a type
			for _, v := range b.untypedParams {
				orText(v.Param)
			}
		default:
			return nil
		}
		if slices.Equal(guessed, cfg.Params) {
			return nil
		}
		cfg.Params = guessed
	}
	return nil
}
