package windowfn

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	element, compatible := types.AnyElement, types.AnyCompatible
	for name, direction := range map[string]int{"lag": -1, "lead": 1} {
		window := function.Window{Kernel: shifted(direction)}
		declare(name, element, window, element)
		declare(name, element, window, element, types.Int4)
		declare(name, compatible, window, compatible, types.Int4, compatible)
	}
	declare("first_value", element, function.Window{Kernel: nthValue, UsesFrame: true}, element)
	declare("nth_value", element, function.Window{Kernel: nthValue, UsesFrame: true, TakesCount: true}, element, types.Int4)
	declare("last_value", element, function.Window{Kernel: lastValue, UsesFrame: true}, element)
}

// picker gives each row the first argument of another, or NULL for vector.NoRow.
type picker struct {
	sources, scratch []uint32
	// outside lists the rows that take their default. values is theirs after those of the others.
	outside []uint32
	values  vector.Vector
}

func newPicker(c *function.Call) *picker {
	p := function.State[picker](c)
	p.sources, p.scratch, p.outside = vector.Resize(p.sources, c.Rows), vector.Resize(p.scratch, c.Rows), p.outside[:0]
	for i := range p.sources {
		p.sources[i] = vector.NoRow
	}
	return p
}

func (p *picker) pick(c *function.Call) { c.Out.GatherOuter(c.Args[0], p.sources, p.scratch) }

func shifted(direction int) func(*function.Call, *function.WindowRows) error {
	return func(c *function.Call, rows *function.WindowRows) error {
		p := newPicker(c)
		for i, partition := range rows.Partitions {
			row := rows.First + i
			distance, known := secondArgument(c, row)
			switch source := row + direction*distance; {
			case !known:
			case source >= partition.From && source < partition.To:
				p.sources[i] = uint32(source)
			default:
				p.outside = append(p.outside, uint32(row))
			}
		}
		if p.pick(c); len(c.Args) > 2 && len(p.outside) > 0 {
			p.fillDefaults(c, rows.First)
		}
		return nil
	}
}

func (p *picker) fillDefaults(c *function.Call, first int) {
	p.values.Reset(c.Result.Kind)
	p.values.Append(c.Out)
	p.values.AppendRows(c.Args[2], p.outside)
	copy(p.sources, vector.Identity(c.Rows))
	for i, row := range p.outside {
		p.sources[int(row)-first] = uint32(c.Rows + i)
	}
	c.Out.Gather(&p.values, p.sources)
}

// secondArgument is 1 if the call has none.
func secondArgument(c *function.Call, row int) (value int, known bool) {
	if len(c.Args) < 2 {
		return 1, true
	}
	return int(function.Arg[int32](c, 1, row)), !c.Args[1].IsNull(row)
}

func nthValue(c *function.Call, rows *function.WindowRows) error {
	p := newPicker(c)
	for i := range c.Rows {
		nth, known := secondArgument(c, rows.First+i)
		if !known {
			continue
		}
		if nth <= 0 {
			return pgerror.New(pgerror.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
		}
		for _, pieces := range rows.Frames {
			if nth <= pieces[i].Len() {
				p.sources[i] = uint32(pieces[i].From + nth - 1)
				break
			}
			nth -= pieces[i].Len()
		}
	}
	p.pick(c)
	return nil
}

func lastValue(c *function.Call, rows *function.WindowRows) error {
	p := newPicker(c)
	for _, pieces := range rows.Frames {
		for i, piece := range pieces {
			if piece.Len() > 0 {
				p.sources[i] = uint32(piece.To - 1)
			}
		}
	}
	p.pick(c)
	return nil
}
