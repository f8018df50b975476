package routine

import (
	"errors"

	"pimento/engine/parallel"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

// Within returns a copy of an error, which may be shared, with one more line of context.
func Within(err error, line string) error {
	if isPanic(err) {
		return err
	}
	e := *pgerror.From(err)
	return e.Because(err).Within(line)
}

// IsCatchable reports whether a routine may handle an error. The others end the session, or are a broken invariant or a request to run the outer statement again.
func IsCatchable(err error) bool {
	return !isPanic(err) && !errors.Is(err, txn.ErrCatalogChanged) && pgerror.From(err).Severity != "FATAL"
}

func isPanic(err error) bool {
	_, is := errors.AsType[*parallel.PanicError](err)
	return is
}
