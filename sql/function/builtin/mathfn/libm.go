package mathfn

/*
#cgo LDFLAGS: -lm
#include <math.h>

enum { CBRT, EXP, LOG, LOG10, SIN, COS, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH, ASINH, ACOSH, ATANH, ERF, ERFC };
enum { POW, ATAN2 };

static double call(int f, double x) {
	static double (*const functions[])(double) =
		{cbrt, exp, log, log10, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc};
	return functions[f](x);
}

static void apply(int f, double *out, const double *x, long n) {
	for (long i = 0; i < n; i++) out[i] = call(f, x[i]);
}

static void zip(int f, double *out, const double *x, long xMask, const double *y, long yMask, long n) {
	for (long i = 0; i < n; i++) out[i] = (f == POW ? pow : atan2)(x[i & xMask], y[i & yMask]);
}
*/
import "C"

import "unsafe"

// The C library computes the functions that round, as it does for PostgreSQL.
// Go's differ in the last digits: its log10(1000) is not 3.
type (
	libmUnary  int
	libmBinary int
)

const (
	libmCbrt  libmUnary  = C.CBRT
	libmExp   libmUnary  = C.EXP
	libmLog   libmUnary  = C.LOG
	libmLog10 libmUnary  = C.LOG10
	libmSin   libmUnary  = C.SIN
	libmCos   libmUnary  = C.COS
	libmTan   libmUnary  = C.TAN
	libmAsin  libmUnary  = C.ASIN
	libmAcos  libmUnary  = C.ACOS
	libmAtan  libmUnary  = C.ATAN
	libmSinh  libmUnary  = C.SINH
	libmCosh  libmUnary  = C.COSH
	libmTanh  libmUnary  = C.TANH
	libmAsinh libmUnary  = C.ASINH
	libmAcosh libmUnary  = C.ACOSH
	libmAtanh libmUnary  = C.ATANH
	libmErf   libmUnary  = C.ERF
	libmErfc  libmUnary  = C.ERFC
	libmPow   libmBinary = C.POW
	libmAtan2 libmBinary = C.ATAN2
)

func doubles(values []float64) *C.double { return (*C.double)(unsafe.SliceData(values)) }

func (u libmUnary) of(x float64) float64 { return float64(C.call(C.int(u), C.double(x))) }

// apply and zip cross into C once for a whole batch.
func (u libmUnary) apply(out, x []float64) {
	C.apply(C.int(u), doubles(out), doubles(x[:len(out)]), C.long(len(out)))
}

func (b libmBinary) zip(out, x []float64, xMask int, y []float64, yMask int) {
	C.zip(C.int(b), doubles(out), doubles(x), C.long(xMask), doubles(y), C.long(yMask), C.long(len(out)))
}
