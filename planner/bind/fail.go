package bind

import "pimento/sql/pgerror"

// failure is the panic that carries an error to catch.
type failure struct{ err *pgerror.Error }

func fail(err *pgerror.Error) { panic(failure{err}) }

func failAt(at int32, code pgerror.Code, format string, args ...any) {
	fail(pgerror.New(code, format, args...).At(at))
}

func unsupported(at int32, format string, args ...any) {
	fail(pgerror.Unsupported(format, args...).At(at))
}

// located returns a copy of another package's error, which may be shared, with a location.
func located(err error, at int32) *pgerror.Error {
	e := *pgerror.From(err)
	return e.At(at)
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}
