package text

import (
	"bytes"

	"pimento/sql/datetime"
	"pimento/sql/types"
)

// traits is what a value shows of its column. Those of several values add up with |.
type traits uint32

const (
	isBoolean traits = 1 << iota
	isInteger
	isDecimal
	isFloat
	isNonFinite
	isDate
	isTimestamp
	isZoned
	isText
	isNested
	// isLong marks an integer that a double cannot hold.
	isLong
	// These rule out a decimal mark or an order of dates.
	notPoint
	notComma
	notDMY
	notMDY
	notYMD
	// These mark a value that has two readings, such as 1.234, 1,234 and 03/04/2024.
	doubtfulPoint
	doubtfulComma
	doubtfulDate
	// hasComma marks a number with a comma, and notDotted a date that is not written 31.01.2024.
	hasComma
	notDotted

	kinds    = isLong - 1
	numbers  = isInteger | isDecimal | isFloat | isNonFinite
	moments  = isDate | isTimestamp | isZoned
	anyMark  = notPoint | notComma
	anyOrder = notDMY | notMDY | notYMD
)

// columnType returns the narrowest type that holds values of these kinds.
func (t traits) columnType() *types.Type {
	switch kind := t & kinds; {
	case kind&isNested != 0:
		return types.JSONB
	case kind == 0 || kind == isNonFinite:
	case kind == isBoolean:
		return types.Bool
	case kind == isInteger:
		return types.Int8
	case kind&^numbers == 0 && kind&(isFloat|isNonFinite) != 0 && t&isLong == 0:
		return types.Float8
	case kind&^numbers == 0:
		return types.Numeric
	case kind == isDate:
		return types.Date
	case kind&^moments == 0 && kind&isZoned == 0:
		return types.Timestamp
	case kind&^moments == 0:
		return types.Timestamptz
	}
	return types.Text
}

// order returns the only order of dates that is left, or -1.
func (t traits) order() int {
	for i, o := range dateOrders {
		if t&anyOrder == anyOrder&^o.ruledOut {
			return i
		}
	}
	return -1
}

// classifier finds the traits of values.
type classifier struct {
	scratch []byte
	moment  moment
}

var utc = datetime.Style{Zone: datetime.UTC}

func isTruth(text []byte) bool {
	return len(text) == 4 && bytes.EqualFold(text, []byte("true")) || len(text) == 5 && bytes.EqualFold(text, []byte("false"))
}

func (c *classifier) classify(f field) traits {
	text := bytes.TrimSpace(f.text)
	switch {
	case f.form == nested:
		return isNested
	case f.form == null || len(text) == 0 && f.form == untyped:
		return 0
	case len(text) == 0:
		return isText
	case f.form != quoted && isTruth(text):
		return isBoolean
	case f.form == literal:
		var kind traits
		c.scratch, kind = readNumber(c.scratch[:0], text, '.')
		return kind
	case f.form == untyped:
		if t := c.classifyNumber(text); t != 0 {
			return t
		}
	}
	return c.classifyMoment(text)
}

// classifyNumber returns 0 for what is no number. The kind of a doubtful one is left open.
func (c *classifier) classifyNumber(text []byte) (t traits) {
	var withPoint, withComma traits
	c.scratch, withPoint = readNumber(c.scratch[:0], text, '.')
	if bytes.IndexByte(text, ',') >= 0 {
		t = hasComma
	} else if withPoint != 0 && bytes.IndexByte(text, '.') < 0 {
		return withPoint
	}
	c.scratch, withComma = readNumber(c.scratch[:0], text, ',')
	switch {
	case withPoint != 0 && withComma != 0 && t == hasComma:
		return t | isInteger | doubtfulComma
	case withPoint != 0 && withComma != 0:
		return isInteger | doubtfulPoint
	case withPoint != 0:
		return t | withPoint | notComma
	case withComma != 0:
		return t | withComma | notPoint
	}
	return 0
}

func (c *classifier) classifyMoment(text []byte) traits {
	m := &c.moment
	if !m.read(text) || m.order < 0 && m.widths[2] == 2 && m.separator != '/' { // 10.11.12 may be anything
		return isText
	}
	t, date := m.kind, 0
	if m.order >= 0 {
		date = m.date(m.order)
	} else {
		t, date = m.openOrder()
	}
	if date == 0 {
		return isText
	} else if m.clock != nil {
		c.scratch = m.appendISO(c.scratch[:0], date)
		if _, err := datetime.ParseTimestampTZ(c.scratch, &utc, 0); err != nil {
			return isText
		}
	}
	return t
}

// openOrder tries each order, and returns one of the days that the moment may be, or 0.
func (m *moment) openOrder() (t traits, date int) {
	if t = m.kind; m.separator != '.' {
		t |= notDotted
	}
	for i, o := range dateOrders {
		if other := m.date(i); other == 0 {
			t |= o.ruledOut
		} else if date == 0 {
			date = other
		} else if other != date {
			t |= doubtfulDate
		}
	}
	return t, date
}
