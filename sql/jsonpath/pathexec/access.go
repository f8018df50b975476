package pathexec

import (
	"math"

	"pimento/sql/decimal"
	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/pgerror"
)

// misshapen reports a value that lacks the shape that an item needs, unless that is forgiven.
func (e *Executor) misshapen(code pgerror.Code, message string) error {
	if e.forgiving {
		return nil
	}
	return newFault(code, "%s", message)
}

func (e *Executor) access(item *jsonpath.Item, v value, g goal) error {
	switch item.Op {
	case jsonpath.Key:
		if !v.is(json.Object) {
			return e.misshapen(pgerror.JSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
		}
		if found := v.Field(item.Text); found != nil {
			return e.yield(item, found, g)
		} else if e.forgiving {
			return nil
		}
		return newFault(pgerror.JSONMemberNotFound, `JSON object does not contain key "%s"`, item.Text)
	case jsonpath.AnyKey:
		if v.is(json.Object) {
			return e.yieldRange(item, v, 0, v.Len()-1, g)
		}
		return e.misshapen(pgerror.JSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
	case jsonpath.AnyElement:
		if v.is(json.Array) {
			return e.yieldRange(item, v, 0, v.Len()-1, g)
		} else if !e.Path.Strict {
			return e.run(item.Next, v, g)
		}
		return e.misshapen(pgerror.JSONArrayNotFound, "jsonpath wildcard array accessor can only be applied to an array")
	case jsonpath.Elements:
		if !v.is(json.Array) && e.Path.Strict {
			return e.misshapen(pgerror.JSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
		}
		outer := e.arraySize
		err := e.elements(item, v, g)
		e.arraySize = outer
		return err
	case jsonpath.Descendants:
		outer := e.forgiving
		e.forgiving = true
		err := e.descend(item, v, 0, g)
		e.forgiving = outer
		return err
	}
	outer := e.current
	e.current = v
	truth, err := e.test(item.Left, v)
	if e.current = outer; truth != True || err != nil {
		return err
	}
	return e.run(item.Next, v, g)
}

func (e *Executor) yieldRange(item *jsonpath.Item, container value, first, last int, g goal) error {
	for i := first; i <= last; i++ {
		if err := e.yield(item, container.At(i), g); err != nil {
			return err
		}
	}
	return nil
}

// elements applies subscripts. What is not an array stands for an array of itself.
func (e *Executor) elements(item *jsonpath.Item, v value, g goal) error {
	size := sizeOf(v)
	e.arraySize = size
	for _, s := range item.Subscripts {
		first, err := e.subscript(s.From, v)
		last := first
		if err == nil && s.To != nil {
			last, err = e.subscript(s.To, v)
		}
		switch {
		case err != nil:
		case !e.forgiving && (first < 0 || first > last || last >= size):
			err = newFault(pgerror.InvalidJSONSubscript, "jsonpath array subscript is out of bounds")
		case v.is(json.Array):
			err = e.yieldRange(item, v, max(first, 0), min(last, size-1), g)
		case first <= 0 && last >= 0:
			err = e.run(item.Next, v, g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sizeOf(v value) int {
	if v.is(json.Array) {
		return v.Len()
	}
	return 1
}

func (e *Executor) subscript(item *jsonpath.Item, v value) (int, error) {
	defer e.drop(len(e.stack))
	found, err := e.operand(item, v, false)
	if err != nil {
		return 0, err
	}
	if !isOneNumber(found) {
		return 0, newFault(pgerror.InvalidJSONSubscript, "jsonpath array subscript is not a single numeric value")
	}
	x, scale, ok := decimal.ParsePlain(found[0].Content())
	index, fits := x.Int64()
	if !ok || scale != 0 {
		index, fits = found[0].Number().Round(0, decimal.TowardZero).Int64()
	}
	if !fits || index < math.MinInt32 || index > math.MaxInt32 {
		return 0, newFault(pgerror.InvalidJSONSubscript, "jsonpath array subscript is out of integer range")
	}
	return int(index), nil
}

// descend yields v and what it holds, at the levels that item asks for. The last level alone means the scalars.
func (e *Executor) descend(item *jsonpath.Item, v value, level int, g goal) error {
	scalar := v.Kind().IsScalar()
	err := e.step()
	if err == nil && (level >= item.FirstLevel || level > 0 && scalar && item.FirstLevel == jsonpath.Deepest && item.LastLevel == jsonpath.Deepest) {
		err = e.run(item.Next, v, g)
	}
	for i := 0; err == nil && !scalar && level < item.LastLevel && i < v.Len(); i++ {
		err = e.descend(item, value{Value: v.At(i)}, level+1, g)
	}
	return err
}
