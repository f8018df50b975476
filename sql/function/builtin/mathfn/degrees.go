package mathfn

import (
	"math"

	"pimento/sql/function"
	"pimento/sql/types"
)

const radiansPerDegree = math.Pi / 180

// Each function of degrees is scaled by its own value at a well-known angle,
// so that the likes of sind(30) are exact.
var (
	sin30      = libmSin.of(30 * float64(radiansPerDegree))
	versine60  = 1 - libmCos.of(60*float64(radiansPerDegree))
	asinOfHalf = libmAsin.of(0.5)
	acosOfHalf = libmAcos.of(0.5)
	atanOfOne  = libmAtan.of(1)
)

func init() {
	for name, f := range map[string]func(float64) float64{
		"sind":  func(x float64) float64 { angle, sign, _ := firstQuadrant(x); return sign * sine(angle) },
		"cosd":  func(x float64) float64 { angle, _, sign := firstQuadrant(x); return sign * cosine(angle) },
		"tand":  func(x float64) float64 { return ratio(x, sine, cosine) },
		"cotd":  func(x float64) float64 { return ratio(x, cosine, sine) },
		"asind": func(x float64) float64 { return math.Copysign(arcsine(math.Abs(x)), x) },
		"acosd": arccosine,
		"atand": func(x float64) float64 { return libmAtan.of(x) / atanOfOne * 45 },
	} {
		function.Register(checked(name, each(f), checkDomain))
	}
	checkScaling := func(x, result float64) error {
		if x == 0 {
			return nil
		}
		return checkFloat('*', x, x, result)
	}
	function.Register(
		checked("degrees", each(func(x float64) float64 { return x / radiansPerDegree }), checkScaling),
		checked("radians", each(func(x float64) float64 { return x * radiansPerDegree }), checkScaling),
		binary("atan2d", types.Float8, func(c *function.Call) error {
			out := libmAtan2.run(c)
			for i, angle := range out {
				out[i] = angle / atanOfOne * 45
			}
			return nil
		}),
	)
}

func each(f func(float64) float64) func(out, x []float64) {
	return func(out, x []float64) {
		for i := range out {
			out[i] = f(x[i])
		}
	}
}

// firstQuadrant returns the angle from 0 to 90 whose sine and cosine, given these signs, are those of x.
func firstQuadrant(x float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sineSign = -angle, -sineSign
	}
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -cosineSign
	}
	return angle, sineSign, cosineSign
}

func sine(angle float64) float64 {
	if angle > 30 {
		return cosine(90 - angle)
	}
	return libmSin.of(angle*radiansPerDegree) / sin30 / 2
}

func cosine(angle float64) float64 {
	if angle > 60 {
		return sine(90 - angle)
	}
	return 1 - (1-libmCos.of(angle*radiansPerDegree))/versine60/2
}

func ratio(x float64, numerator, denominator func(float64) float64) float64 {
	angle, sineSign, cosineSign := firstQuadrant(x)
	if result := sineSign * cosineSign * numerator(angle) / denominator(angle); result != 0 {
		return result
	}
	return 0 // never -0
}

func arcsine(x float64) float64 {
	if x > 0.5 {
		return 90 - arccosine(x)
	}
	return libmAsin.of(x) / asinOfHalf * 30
}

func arccosine(x float64) float64 {
	switch {
	case x < 0:
		return 90 + arcsine(-x)
	case x <= 0.5:
		return 90 - arcsine(x)
	}
	return libmAcos.of(x) / acosOfHalf * 60
}
