package pathexec

import (
	"bytes"

	"pimento/sql/json"
	"pimento/sql/jsonpath"
)

// Truth is the result of a predicate. The least of two is their conjunction.
type Truth uint8

// The three truths.
const (
	False Truth = iota
	Unknown
	True
)

func truthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

// test evaluates a predicate, without the items after it. It returns no fault.
func (e *Executor) test(item *jsonpath.Item, v value) (truth Truth, err error) {
	switch item.Op {
	case jsonpath.And, jsonpath.Or:
		decisive := truthOf(item.Op == jsonpath.Or)
		if truth, err = e.test(item.Left, v); err != nil || truth == decisive {
			return truth, err
		}
		right, err := e.test(item.Right, v)
		if right == decisive || right == Unknown {
			truth = right
		}
		return truth, err
	case jsonpath.Not:
		truth, err = e.test(item.Left, v)
		return True - truth, err
	case jsonpath.IsUnknown:
		truth, err = e.test(item.Left, v)
		return truthOf(truth == Unknown), err
	case jsonpath.Exists:
		truth, err = e.exists(item.Left, v)
	default:
		truth, err = e.testPairs(item, v)
	}
	if isFault(err) {
		return Unknown, nil
	}
	return truth, err
}

// exists stops at the first value, unless strict mode must see every fault.
func (e *Executor) exists(item *jsonpath.Item, v value) (Truth, error) {
	mark := len(e.stack)
	defer e.drop(mark)
	switch err := e.run(item, v, goal(!e.Path.Strict)); err {
	case errFound:
		return True, nil
	case nil:
		return truthOf(len(e.stack) > mark), nil
	default:
		return Unknown, err
	}
}

// testPairs is true if any pair of the operands' values passes. In strict mode, a pair that is unknown outweighs that.
func (e *Executor) testPairs(item *jsonpath.Item, v value) (Truth, error) {
	defer e.drop(len(e.stack))
	left, err := e.operand(item.Left, v, true)
	right := []value{{}}
	if err == nil && item.Right != nil {
		right, err = e.operand(item.Right, v, item.Op != jsonpath.StartsWith)
	}
	if err != nil {
		return Unknown, err
	}
	decisive, result := True, False
	if e.Path.Strict {
		decisive = Unknown
	}
	for _, x := range left {
		for _, y := range right {
			truth, err := e.testPair(item, x, y)
			if err != nil || truth == decisive {
				return truth, err
			}
			result = max(result, truth)
		}
	}
	return result, nil
}

func (e *Executor) testPair(item *jsonpath.Item, x, y value) (Truth, error) {
	if err := e.step(); err != nil {
		return Unknown, err
	}
	switch {
	case item.Op == jsonpath.LikeRegex && x.is(json.String):
		matched, err := item.Regex.Matches(e.Env.Context, x.Content())
		return truthOf(matched), err
	case item.Op == jsonpath.StartsWith && x.is(json.String) && y.is(json.String):
		return truthOf(bytes.HasPrefix(x.Content(), y.Content())), nil
	case item.Op == jsonpath.LikeRegex || item.Op == jsonpath.StartsWith:
		return Unknown, nil
	case x.is(json.Null) != y.is(json.Null):
		return truthOf(item.Op == jsonpath.NotEqual), nil
	case x.moment != nil && y.moment != nil && x.moment.Dated == y.moment.Dated:
		order, err := e.compareMoments(*x.moment, *y.moment)
		return satisfies(item.Op, order), err
	case x.moment != nil || !y.is(x.Kind()) || !x.Kind().IsScalar():
		return Unknown, nil
	}
	return satisfies(item.Op, json.CompareScalars(x.Value, y.Value)), nil
}

func satisfies(op jsonpath.Op, order int) Truth {
	switch op {
	case jsonpath.Equal:
		return truthOf(order == 0)
	case jsonpath.NotEqual:
		return truthOf(order != 0)
	case jsonpath.Less:
		return truthOf(order < 0)
	case jsonpath.LessOrEqual:
		return truthOf(order <= 0)
	case jsonpath.Greater:
		return truthOf(order > 0)
	}
	return truthOf(order >= 0)
}
