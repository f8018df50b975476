package wire

import (
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The ids of the layouts.
const (
	FlatLayout    = "vortex.flat"
	ChunkedLayout = "vortex.chunked"
	StructLayout  = "vortex.struct"
	ZonedLayout   = "vortex.zoned"
	DictLayout    = "vortex.dict"
	StatsLayout   = "vortex.stats"
)

// WrittenLayouts numbers the layouts that Layout.Marshal accepts.
var WrittenLayouts = []string{FlatLayout, ChunkedLayout, StructLayout, ZonedLayout}

// Locator is a range of the file.
type Locator struct {
	Offset uint64
	Length uint32
	Align  int // set only when writing
}

// Entry locates a user metadata value.
type Entry struct {
	Key string
	Locator
}

// The parts of the tail, in the order of the postscript's slots.
const (
	DTypePart = iota
	LayoutPart
	StatsPart
	FooterPart
	PartCount
)

// Postscript locates the rest of the tail. An absent part has no length.
type Postscript struct {
	Parts    [PartCount]Locator
	Metadata []Entry
}

// Marshal returns the postscript's FlatBuffer.
func (p *Postscript) Marshal() []byte {
	return Build(func(b *flatbuffers.Builder) Ref {
		locator := func(l Locator) Ref {
			b.StartObject(3)
			b.PrependUint64Slot(0, l.Offset, 0)
			b.PrependUint32Slot(1, l.Length, 0)
			b.PrependByteSlot(2, exponent(l.Align), 0)
			return b.EndObject()
		}
		var slots []Ref
		for _, part := range p.Parts {
			slots = append(slots, locator(part))
		}
		slots = append(slots, RefVector(b, p.Metadata, func(e Entry) Ref {
			return refTable(b, b.CreateString(e.Key), locator(e.Locator))
		}))
		return refTable(b, slots...)
	})
}

// refTable adds a table whose slots are all objects.
func refTable(b *flatbuffers.Builder, slots ...Ref) Ref {
	b.StartObject(len(slots))
	for i, ref := range slots {
		b.PrependUOffsetTSlot(i, ref, 0)
	}
	return b.EndObject()
}

// UnmarshalPostscript parses a postscript.
func UnmarshalPostscript(buf []byte) (p Postscript, err error) {
	locator := func(t Table) Locator { return Locator{Offset: t.Uint(0, 8), Length: uint32(t.Uint(1, 4))} }
	root := Root(buf)
	for i := range p.Parts {
		p.Parts[i] = locator(root.Table(i))
	}
	for _, t := range root.Tables(PartCount) {
		p.Metadata = append(p.Metadata, Entry{string(t.Vector(0, 1)), locator(t.Table(1))})
	}
	return p, root.Err()
}

// Footer holds the lists that layouts and arrays refer to by index.
type Footer struct {
	Encodings, Layouts []string
	Segments           []Locator
}

const segmentSpecSize = 16

// Marshal returns the footer's FlatBuffer.
func (f *Footer) Marshal() []byte {
	var specs []byte
	for _, s := range f.Segments {
		specs = append(le.AppendUint32(le.AppendUint64(specs, s.Offset), s.Length), exponent(s.Align), 0, 0, 0)
	}
	return Build(func(b *flatbuffers.Builder) Ref {
		spec := func(id string) Ref { return refTable(b, b.CreateString(id)) }
		segments := rawVector(b, specs, segmentSpecSize, 8)
		if segments == 0 { // the reference needs the list even when it is empty
			b.StartVector(segmentSpecSize, 0, 8)
			segments = b.EndVector(0)
		}
		return refTable(b, RefVector(b, f.Encodings, spec), RefVector(b, f.Layouts, spec), segments)
	})
}

// UnmarshalFooter parses a footer.
func UnmarshalFooter(buf []byte) (Footer, error) {
	root := Root(buf)
	ids := func(slot int) (ids []string) {
		for _, t := range root.Tables(slot) {
			ids = append(ids, string(t.Vector(0, 1)))
		}
		return ids
	}
	f := Footer{Encodings: ids(0), Layouts: ids(1)}
	for s := range slices.Chunk(root.Vector(2, segmentSpecSize), segmentSpecSize) {
		f.Segments = append(f.Segments, Locator{Offset: le.Uint64(s), Length: le.Uint32(s[8:])})
	}
	return f, root.Err()
}

// Layout is a node of the tree that arranges segments into a table.
type Layout struct {
	ID       string
	Rows     uint64
	Metadata []byte
	Children []*Layout
	Segments []uint32
}

// Marshal returns the tree's FlatBuffer.
func (l *Layout) Marshal() []byte { return Build(l.add) }

func (l *Layout) add(b *flatbuffers.Builder) Ref {
	var indexes []byte
	for _, s := range l.Segments {
		indexes = le.AppendUint32(indexes, s)
	}
	var children Ref
	if len(l.Children) > 0 {
		children = RefVector(b, l.Children, func(c *Layout) Ref { return c.add(b) })
	}
	metadata, segments := rawVector(b, l.Metadata, 1, 1), rawVector(b, indexes, 4, 4)
	b.StartObject(5)
	b.PrependUint64Slot(1, l.Rows, 0)
	b.PrependUOffsetTSlot(2, metadata, 0)
	b.PrependUOffsetTSlot(3, children, 0)
	b.PrependUOffsetTSlot(4, segments, 0)
	b.PrependUint16Slot(0, uint16(slices.Index(WrittenLayouts, l.ID)), 0)
	return b.EndObject()
}

// UnmarshalLayout parses a layout tree, whose nodes index ids.
func UnmarshalLayout(buf []byte, ids []string) (*Layout, error) {
	var parse func(Table) *Layout
	parse = func(t Table) *Layout {
		l := &Layout{ID: lookup(t, ids, t.Uint(0, 2)), Rows: t.Uint(1, 8), Metadata: slices.Clone(t.Vector(2, 1))}
		for _, child := range t.Tables(3) {
			l.Children = append(l.Children, parse(child))
		}
		for index := range slices.Chunk(t.Vector(4, 4), 4) {
			l.Segments = append(l.Segments, le.Uint32(index))
		}
		return l
	}
	root := Root(buf)
	l := parse(root)
	return l, root.Err()
}

// Stats are one column's statistics over a file.
type Stats struct {
	// Min and Max are ScalarValues, or empty.
	Min, Max Message
	Exact    bool
	// NullCount and NaNCount are negative when unknown.
	NullCount, NaNCount int64
}

// The slots of an ArrayStats table.
const (
	minSlot, minExactSlot, maxSlot, maxExactSlot = 0, 1, 2, 3
	nullCountSlot, nanCountSlot                  = 8, 10
)

// MarshalStats returns the FlatBuffer of a file's statistics.
func MarshalStats(columns []Stats) []byte {
	return Build(func(b *flatbuffers.Builder) Ref {
		count := func(slot int, n int64) {
			if n >= 0 {
				b.PrependInt64(n)
				b.Slot(slot)
			}
		}
		return refTable(b, RefVector(b, columns, func(s Stats) Ref {
			least, most := rawVector(b, s.Min, 1, 1), rawVector(b, s.Max, 1, 1)
			b.StartObject(nanCountSlot + 1)
			count(nullCountSlot, s.NullCount)
			count(nanCountSlot, s.NaNCount)
			b.PrependUOffsetTSlot(minSlot, least, 0)
			b.PrependUOffsetTSlot(maxSlot, most, 0)
			b.PrependBoolSlot(minExactSlot, s.Exact, false)
			b.PrependBoolSlot(maxExactSlot, s.Exact, false)
			return b.EndObject()
		}))
	})
}

// UnmarshalStats parses a file's statistics.
func UnmarshalStats(buf []byte) (columns []Stats, err error) {
	root := Root(buf)
	for _, t := range root.Tables(0) {
		count := func(slot int) int64 {
			if !t.Has(slot) {
				return -1
			}
			return int64(t.Uint(slot, 8))
		}
		columns = append(columns, Stats{
			Min: t.Vector(minSlot, 1), Max: t.Vector(maxSlot, 1), Exact: t.Bool(minExactSlot) && t.Bool(maxExactSlot),
			NullCount: count(nullCountSlot), NaNCount: count(nanCountSlot),
		})
	}
	return columns, root.Err()
}
