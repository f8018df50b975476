package datetime

import (
	"strconv"

	"pimento/sql/pgerror"
)

// precisionStep[p] is the microseconds in one unit of the pth fractional digit.
var precisionStep = [MaxPrecision + 1]int64{1_000_000, 100_000, 10_000, 1000, 100, 10, 1}

// Round rounds a time or a timestamp to precision fractional digits. A
// negative precision, which stands for none, changes nothing.
func Round(micros int64, precision int32) int64 {
	if uint32(precision) >= MaxPrecision || !TimestampIsFinite(micros) {
		return micros
	}
	step := precisionStep[precision]
	if micros < 0 {
		return (micros - step/2) / step * step
	}
	return (micros + step/2) / step * step
}

// An interval's type modifier is PostgreSQL's: a set of fields in the upper
// half, with the bits that its grammar uses, and a precision in the lower.
const (
	monthBit  = 1 << 1
	yearBit   = 1 << 2
	dayBit    = 1 << 3
	hourBit   = 1 << 10
	minuteBit = 1 << 11
	secondBit = 1 << 12

	allFields     = 0x7fff
	fullPrecision = 0xffff
)

// fieldRanges has the field sets that an interval type can name.
var fieldRanges = map[int32]struct {
	words string
	last  unit
}{
	allFields:                                {"", secondUnit},
	yearBit:                                  {" year", yearUnit},
	monthBit:                                 {" month", monthUnit},
	dayBit:                                   {" day", dayUnit},
	hourBit:                                  {" hour", hourUnit},
	minuteBit:                                {" minute", minuteUnit},
	secondBit:                                {" second", secondUnit},
	yearBit | monthBit:                       {" year to month", monthUnit},
	dayBit | hourBit:                         {" day to hour", hourUnit},
	dayBit | hourBit | minuteBit:             {" day to minute", minuteUnit},
	dayBit | hourBit | minuteBit | secondBit: {" day to second", secondUnit},
	hourBit | minuteBit:                      {" hour to minute", minuteUnit},
	hourBit | minuteBit | secondBit:          {" hour to second", secondUnit},
	minuteBit | secondBit:                    {" minute to second", secondUnit},
}

// IntervalTypmod packs the modifiers that the grammar gives an interval type:
// a set of fields, and perhaps a precision, which is capped at MaxPrecision.
func IntervalTypmod(modifiers []int32) (int32, error) {
	if len(modifiers) == 0 || len(modifiers) > 2 || fieldRanges[modifiers[0]].last == noUnit {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid INTERVAL type modifier")
	}
	fields := modifiers[0]
	switch {
	case len(modifiers) == 1 && fields == allFields:
		return -1, nil
	case len(modifiers) == 1:
		return fields<<16 | fullPrecision, nil
	case modifiers[1] < 0:
		return 0, pgerror.New(pgerror.InvalidParameterValue, "INTERVAL(%d) precision must not be negative", modifiers[1])
	}
	return fields<<16 | min(modifiers[1], MaxPrecision), nil
}

// IntervalTypmodSuffix returns what follows "interval" in the type's name,
// such as " day to second(3)".
func IntervalTypmodSuffix(typmod int32) string {
	fields, precision := splitTypmod(typmod)
	if precision == fullPrecision {
		return fieldRanges[fields].words
	}
	return fieldRanges[fields].words + "(" + strconv.Itoa(int(precision)) + ")"
}

func splitTypmod(typmod int32) (fields, precision int32) {
	return typmod >> 16 & allFields, typmod & fullPrecision
}

// ApplyTypmod drops the fields below the last one that typmod names, and
// rounds the seconds to its precision.
func (iv Interval) ApplyTypmod(typmod int32) (Interval, error) {
	fields, precision := splitTypmod(typmod)
	switch {
	case fields&secondBit == 0:
		return iv.truncate(fieldRanges[fields].last), nil
	case precision >= MaxPrecision:
		return iv, nil
	}
	var c checked
	step := precisionStep[precision]
	half := step / 2
	if iv.Micros < 0 {
		half = -half
	}
	return c.interval(int64(iv.Months), int64(iv.Days), c.add(iv.Micros, half)/step*step)
}
