package pathexec

import (
	"math"
	"slices"
	"strconv"

	"pimento/sql/decimal"
	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func integer(n int64) json.Value { return json.NumberValue(decimal.New(n, 0)) }

func isOneNumber(list []value) bool { return len(list) == 1 && list[0].is(json.Number) }

func (e *Executor) signed(item *jsonpath.Item, v value, g goal) error {
	mark := len(e.stack)
	found, err := e.operand(item.Left, v, true)
	found = slices.Clone(found)
	e.drop(mark)
	for i := 0; err == nil && i < len(found); i++ {
		switch x := found[i]; {
		case !x.is(json.Number) && g == findAny && item.Next == nil:
		case !x.is(json.Number):
			err = newFault(pgerror.JSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", item.Op)
		case item.Op == jsonpath.Minus:
			err = e.yield(item, json.NumberValue(x.Number().Neg()), g)
		default:
			err = e.yield(item, x.Value, g)
		}
	}
	return err
}

func (e *Executor) arithmetic(item *jsonpath.Item, v value, g goal) error {
	x, y, err := e.numbers(item, v)
	if err != nil {
		return err
	}
	switch item.Op {
	case jsonpath.Add:
		x = x.Add(y)
	case jsonpath.Subtract:
		x = x.Sub(y)
	case jsonpath.Multiply:
		x = x.Mul(y)
	case jsonpath.Divide:
		x, err = x.Div(y)
	default:
		x, err = x.Mod(y)
	}
	if err == nil {
		x, err = x.Checked()
	}
	if err != nil {
		return fault{err}
	}
	return e.yield(item, json.NumberValue(x), g)
}

// numbers returns the operands of an arithmetic operator.
func (e *Executor) numbers(item *jsonpath.Item, v value) (x, y decimal.Number, err error) {
	defer e.drop(len(e.stack))
	left, err := e.operand(item.Left, v, true)
	if err != nil {
		return x, y, err
	}
	right, err := e.operand(item.Right, v, true)
	side := "left"
	switch {
	case err != nil:
		return x, y, err
	case isOneNumber(left) && isOneNumber(right):
		return left[0].Number(), right[0].Number(), nil
	case isOneNumber(left):
		side = "right"
	}
	return x, y, newFault(pgerror.SingletonJSONItemRequired, "%s operand of jsonpath operator %s is not a single numeric value", side, item.Op)
}

func errNotApplicable(code pgerror.Code, method jsonpath.Op, wanted string) error {
	return newFault(code, "jsonpath item method .%s() can only be applied to %s", method, wanted)
}

func (e *Executor) method(item *jsonpath.Item, v value, g goal) error {
	switch item.Op {
	case jsonpath.Type:
		return e.yield(item, json.StringValue([]byte(typeName(v))), g)
	case jsonpath.Size:
		if e.Path.Strict && !v.is(json.Array) {
			return e.misshapen(pgerror.JSONArrayNotFound, "jsonpath item method .size() can only be applied to an array")
		}
		return e.yield(item, integer(int64(sizeOf(v))), g)
	case jsonpath.Double:
		return e.double(item, v, g)
	case jsonpath.KeyValue:
		return e.keyValue(item, v, g)
	case jsonpath.Datetime:
		return e.datetime(item, v, g)
	}
	if !v.is(json.Number) {
		return errNotApplicable(pgerror.NonNumericJSONItem, item.Op, "a numeric value")
	}
	n := v.Number()
	switch item.Op {
	case jsonpath.Abs:
		n = n.Abs()
	case jsonpath.Floor:
		n = n.Round(0, decimal.Floor)
	default:
		n = n.Round(0, decimal.Ceiling)
	}
	return e.yield(item, json.NumberValue(n), g)
}

func (e *Executor) double(item *jsonpath.Item, v value, g goal) error {
	if !v.is(json.Number) && !v.is(json.String) {
		return errNotApplicable(pgerror.NonNumericJSONItem, item.Op, "a string or numeric value")
	}
	parsed, err := types.Float8.Parse(e.Env, string(v.Content()), types.NoMod)
	x := vector.As[float64](parsed)
	switch {
	case v.is(json.Number) && err == nil:
		return e.yield(item, v.Value, g)
	case v.is(json.Number):
		return newFault(pgerror.NonNumericJSONItem, "numeric argument of jsonpath item method .double() is out of range for type double precision")
	case err != nil || math.IsNaN(x) || math.IsInf(x, 0):
		return newFault(pgerror.NonNumericJSONItem,
			"string argument of jsonpath item method .double() is not a valid representation of a double precision number")
	}
	const float8Digits = 15
	n, err := decimal.Parse(strconv.FormatFloat(x, 'g', float8Digits, 64))
	if err != nil {
		return err
	}
	return e.yield(item, json.NumberValue(n), g)
}
