package jsonfn

import (
	"bytes"
	"strconv"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var (
	jsonb = types.JSONB
	text  = types.Text
	texts = types.Text.Array
	// formats are the two types that hold JSON. Their names begin those of their functions.
	formats = function.Args(types.JSON, types.JSONB)
)

// define returns a strict, immutable function.
func define(name string, result *types.Type, kernel function.Kernel, args ...*types.Type) *function.Def {
	return function.Strict(name, function.Immutable, args, result, kernel)
}

// eachRow makes a kernel from logic that pushes one row's result, and has an S to itself.
func eachRow[S any](push func(s *S, c *function.Call, row int) error) function.Kernel {
	return func(c *function.Call) error {
		s := function.State[S](c)
		c.Out.Reserve(c.Rows)
		for row := range c.Rows {
			if err := push(s, c, row); err != nil {
				return err
			}
			if err := c.CheckCancelled(row); err != nil {
				return err
			}
		}
		return nil
	}
}

// boolean makes a kernel from logic that gives one row's boolean.
func boolean[S any](test func(s *S, c *function.Call, row int) (bool, error)) function.Kernel {
	return eachRow(func(s *S, c *function.Call, row int) error {
		passed, err := test(s, c, row)
		vector.Push(c.Out, passed)
		return err
	})
}

// pushOptional pushes NULL for nil.
func pushOptional(out *vector.Vector, value []byte) {
	if value == nil {
		out.PushNull()
	} else {
		out.PushBytes(value)
	}
}

func document(c *function.Call, i, row int) json.Value { return c.Args[i].Bytes(row) }

func errInvalid(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, format, args...)
}

func errSubscripts(message string) error {
	return pgerror.New(pgerror.ArraySubscriptError, "%s", message)
}

func errTooManyDimensions() error { return errSubscripts("wrong number of array subscripts") }

func checkSize(text []byte) error {
	if len(text) > types.MaxValueBytes {
		return pgerror.New(pgerror.ProgramLimitExceeded, "JSON text cannot be longer than %d bytes", types.MaxValueBytes)
	}
	return nil
}

// step is a part of a path: a key, which may also read as an index.
type step struct {
	key             []byte
	index           int
	isIndex, isNull bool
}

func stepOf(key []byte) step {
	s := step{key: key}
	if number := bytes.TrimLeft(key, " \t\n\v\f\r"); len(number) > 0 && number[len(number)-1]-'0' <= 9 && number[0] <= '9' {
		index, err := strconv.ParseInt(string(number), 10, 32)
		s.index, s.isIndex = int(index), err == nil
	}
	return s
}

// stepList is an argument of type text[], taken apart again only when it changes.
type stepList struct {
	source []byte
	array  types.ArrayValue
	steps  []step
}

func (l *stepList) read(v *vector.Vector, row int) []step {
	if source := v.Bytes(row); !bytes.Equal(source, l.source) {
		l.source, l.steps = append(l.source[:0], source...), l.steps[:0]
		l.array.Decode(texts, source)
		for i := range l.array.Elements.Len() {
			s := stepOf(l.array.Elements.Bytes(i))
			s.isNull = l.array.Elements.IsNull(i)
			l.steps = append(l.steps, s)
		}
	}
	return l.steps
}

// readFlat is read for an array that may have no more than one dimension.
func (l *stepList) readFlat(v *vector.Vector, row int) ([]step, error) {
	steps := l.read(v, row)
	if len(l.array.Dims) > 1 {
		return nil, errTooManyDimensions()
	}
	return steps, nil
}

// spread returns the steps that are a call's arguments from first on, each a string or an integer.
func (l *stepList) spread(c *function.Call, first, row int) []step {
	l.steps, l.source = l.steps[:0], l.source[:0]
	for i := first; i < len(c.Args); i++ {
		switch arg := c.Args[i]; {
		case arg.IsNull(row):
			l.steps = append(l.steps, step{isNull: true})
		case arg.Kind == vector.Bytes:
			l.steps = append(l.steps, stepOf(arg.Bytes(row)))
		default:
			index, start := function.Arg[int32](c, i, row), len(l.source)
			l.source = strconv.AppendInt(l.source, int64(index), 10)
			l.steps = append(l.steps, step{key: l.source[start:], index: int(index), isIndex: true})
		}
	}
	return l.steps
}

// checkDepth fails if JSON text that was put together from other values nests too deep.
func checkDepth(text []byte) error {
	if len(text) <= 2*json.MaxDepth || bytes.Count(text, []byte{'['})+bytes.Count(text, []byte{'{'}) <= json.MaxDepth {
		return nil
	}
	return json.Check(text)
}
