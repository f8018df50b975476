package textfn

import (
	"cmp"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var (
	text  = types.Text
	bytea = types.Bytea
	int4  = types.Int4
)

// declare registers a strict, immutable function.
func declare(name string, result *types.Type, kernel function.Kernel, args ...*types.Type) *function.Def {
	d := function.Strict(name, function.Immutable, args, result, kernel)
	function.Register(d)
	return d
}

func intArg(c *function.Call, i, row int) int { return int(function.Arg[int32](c, i, row)) }

// slicing makes a kernel from logic that picks bytes from up to to of the first argument, s.
func slicing(pick func(c *function.Call, row int, s []byte) (from, to int, err error)) function.Kernel {
	return func(c *function.Call) error {
		source := c.Args[0]
		views, mask := vector.Values[vector.View](source), source.Mask()
		out := vector.Alloc[vector.View](c.Out, vector.Bytes, c.Rows)
		c.Out.Buffers = source.Buffers
		for row := range out {
			view := &views[row&mask]
			s := view.Bytes(source.Buffers)
			from, to, err := pick(c, row, s)
			if err != nil {
				return err
			}
			out[row] = vector.MakeView(s[from:to], int(view.Buffer), int(view.Offset)+from)
		}
		return nil
	}
}

// building makes a kernel from logic that appends one row's result to dst.
func building(build func(c *function.Call, row int, dst []byte) ([]byte, error)) function.Kernel {
	return func(c *function.Call) error {
		buffer := function.State[[]byte](c)
		c.Out.Reserve(c.Rows)
		for row := range c.Rows {
			result, err := build(c, row, (*buffer)[:0])
			if err == nil {
				err = cmp.Or(CheckSize(len(result)), c.CheckCancelled(row))
			}
			if err != nil {
				return err
			}
			*buffer = result
			c.Out.PushBytes(result)
		}
		return nil
	}
}

// transforming is building for a function of one string that cannot fail.
func transforming(transform func(dst, s []byte) []byte) function.Kernel {
	return building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		return transform(dst, c.Args[0].Bytes(row)), nil
	})
}

// measuring makes a kernel that gives an integer for each string.
func measuring(measure func(s []byte) int) function.Kernel {
	return func(c *function.Call) error {
		views, buffers := vector.Values[vector.View](c.Args[0]), c.Args[0].Buffers
		out := vector.Alloc[int32](c.Out, vector.Int32, c.Rows)
		for row := range out {
			out[row] = int32(measure(views[row].Bytes(buffers)))
		}
		return nil
	}
}

// CheckSize fails if a string of this size is too long to be a value.
func CheckSize(size int) error {
	if size > types.MaxValueBytes {
		return pgerror.New(pgerror.ProgramLimitExceeded, "requested length too large")
	}
	return nil
}

// unit is what positions in a string count: characters or bytes.
type unit struct {
	t *types.Type
	// count returns the length of s; offset returns the size of its first n units, or of all.
	count  func(s []byte) int
	offset func(s []byte, n int) int
}

var (
	characters = unit{text, types.CharCount, types.CharOffset}
	octets     = unit{bytea, func(s []byte) int { return len(s) }, func(s []byte, n int) int { return min(n, len(s)) }}
)
