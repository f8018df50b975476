package vortex

import (
	"slices"
	"sync"
	"weak"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/wire"
)

// source reads the rows under a node of the layout tree. Its callers pass at
// least one row, and only rows that it has.
type source interface {
	read(sel selection, dst *Vector) error
	filter(f rangeFilter) error
	// field returns the source of a struct's field, which ignores the struct's nulls.
	field(i int) source
}

func (f *File) openColumns(root *wire.Layout, t DType) {
	whole := f.source(root, t, root.Rows, nil)
	if t.Kind != Struct || t.Nullable {
		f.fields = []Field{{Type: t}}
		f.addColumn(whole, root, t)
		return
	}
	// Projection copies every node above the struct layouts, once per field.
	require(root.ID == wire.StructLayout || len(t.Fields) <= maxProjections/(len(f.chunks)+1), "too many chunks")
	f.fields = t.Fields
	for i, field := range t.Fields {
		layout := &wire.Layout{}
		if root.ID == wire.StructLayout {
			layout = root.Children[i]
		}
		f.addColumn(whole.field(i), layout, field.Type)
	}
}

const maxProjections = 1 << 22

func (f *File) addColumn(s source, l *wire.Layout, t DType) {
	c := &Column{file: f, typ: t, source: s, stats: unknownStats(t)}
	if l.ID == wire.ZonedLayout || l.ID == wire.StatsLayout {
		c.zoneMap = f.parseZoneMap(l, t)
	}
	f.columns = append(f.columns, c)
}

func (f *File) segmentOf(flat *wire.Layout) int {
	require(len(flat.Segments) == 1 && uint64(flat.Segments[0]) < uint64(len(f.footer.Segments)), "a flat layout has no segment")
	return int(flat.Segments[0])
}

// codesOf says that the chunks below a layout hold the codes of a dictionary.
type codesOf struct {
	entries  *chunk
	codeType DType
}

func (f *File) source(l *wire.Layout, t DType, rows uint64, codes *codesOf) source {
	require(l.Rows == rows, "a layout has the wrong number of rows")
	switch l.ID {
	case wire.FlatLayout:
		return projection{chunk: f.chunk(l, t, codes)}
	case wire.ZonedLayout, wire.StatsLayout:
		require(len(l.Children) == 2, "a zoned layout has the wrong children")
		return f.source(l.Children[0], t, rows, codes)
	case wire.ChunkedLayout:
		c := &chunked{typ: t, starts: []int{0}}
		for _, child := range l.Children {
			require(child.Rows <= rows, "chunks overrun their layout")
			if rows -= child.Rows; child.Rows > 0 {
				c.parts = append(c.parts, f.source(child, t, child.Rows, codes))
				c.starts = append(c.starts, int(l.Rows-rows))
			}
		}
		require(rows == 0, "chunks do not cover their layout")
		return c
	case wire.DictLayout:
		require(len(l.Children) == 2 && codes == nil, "a dictionary layout has the wrong children")
		if id := l.Children[0].ID; id != wire.FlatLayout {
			panic(failure{unsupported("a dictionary in layout %q", id)})
		}
		codes = &codesOf{f.chunk(l.Children[0], t, nil), metadata{parseFields(l.Metadata)}.intType(1)}
		codes.entries.isDictionary = true
		return f.source(l.Children[1], t, rows, codes)
	case wire.StructLayout:
		s, children := &structure{}, l.Children
		require(t.Kind == Struct && codes == nil, "a struct layout has another type")
		if t.Nullable && len(children) > 0 {
			s.present, children = f.source(children[0], DType{Kind: Bool}, rows, nil), children[1:]
		}
		require(len(children) == len(t.Fields), "a struct layout has the wrong children")
		for i, child := range children {
			s.fields = append(s.fields, f.source(child, t.Fields[i].Type, rows, nil))
		}
		return s
	}
	panic(failure{unsupported("layout %q", l.ID)})
}

// chunk loads one segment.
type chunk struct {
	file         *File
	key          SegmentKey
	segment      int
	typ          DType
	rows         int
	codes        *codesOf
	isDictionary bool

	// mu makes concurrent readers share one load.
	mu sync.Mutex
	// last finds a segment that the cache dropped but a vector still holds.
	last weak.Pointer[Segment]
}

func (f *File) chunk(l *wire.Layout, t DType, codes *codesOf) *chunk {
	require(l.Rows <= maxArrayRows, "a chunk is too long")
	c := &chunk{file: f, key: SegmentKey{f.id, len(f.chunks)}, segment: f.segmentOf(l), typ: t, rows: int(l.Rows), codes: codes}
	f.chunks = append(f.chunks, c)
	return c
}

func (c *chunk) load() (*Segment, error) {
	if s := c.file.cache.Get(c.key); s != nil {
		return s, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.last.Value()
	if s == nil {
		var err error
		if s, err = c.parse(); err != nil {
			return nil, err
		}
		c.last = weak.Make(s)
	}
	c.file.cache.Put(c.key, s)
	return s, nil
}

func (c *chunk) parse() (s *Segment, err error) {
	defer catch(&err)
	root, data := c.file.readNode(c.segment)
	s, p, m := new(Segment), newParser(len(data)), meter{segment: data}
	if c.codes == nil {
		s.array = p.array(node{root, c.typ, c.rows})
	} else {
		if s.dictionary, err = c.codes.entries.load(); err != nil {
			return nil, err
		}
		t := c.codes.codeType
		s.array = p.lookup(p.array(node{root, t, c.rows}), t, s.dictionary.entries, c.typ)
	}
	if c.isDictionary {
		s.entries = p.vector(s.array)
		s.array = arrayOf(s.entries)
	}
	s.array.measure(&m)
	s.size = m.size
	return s, nil
}

// projection is a chunk, or the field at a path into its structs.
type projection struct {
	chunk *chunk
	path  []int
}

func (p projection) load(s *scratch) (*array, error) {
	segment, err := p.chunk.load()
	if err != nil {
		return nil, err
	}
	s.pin = segment
	a := segment.array
	for _, i := range p.path {
		a = a.fields[i]
	}
	return a, nil
}

func (p projection) read(sel selection, dst *Vector) error {
	a, err := p.load(dst.scratch())
	if err == nil {
		a.read(sel, dst)
	}
	return err
}

func (p projection) filter(f rangeFilter) error {
	a, err := p.load(f.scratch)
	if err == nil {
		a.filter(f)
	}
	return err
}

func (p projection) field(i int) source { return projection{p.chunk, append(slices.Clip(p.path), i)} }

// chunked is consecutive parts. Part i has the rows from starts[i] to starts[i+1].
type chunked struct {
	typ    DType
	starts []int
	parts  []source
}

// next splits off the rows of sel that are in its first part, relative to it.
func (c *chunked) next(sel selection) (part source, inside, rest selection) {
	i, found := slices.BinarySearch(c.starts, sel.first())
	if !found {
		i--
	}
	inside, rest = sel.split(c.starts[i+1])
	inside.start -= c.starts[i]
	return c.parts[i], inside, rest
}

func (c *chunked) read(sel selection, dst *Vector) error {
	var joined *builder
	for sel.n > 0 {
		part, inside, rest := c.next(sel)
		if err := part.read(inside, dst); err != nil || joined == nil && rest.n == 0 {
			return err
		}
		if joined == nil {
			joined = newBuilder(c.typ, true)
		}
		joined.add(dst, 0, dst.Len)
		sel = rest
	}
	dst.assign(joined.vector())
	return nil
}

func (c *chunked) filter(f rangeFilter) error {
	for sel := (selection{start: f.start, n: f.n}); sel.n > 0; {
		part, inside, rest := c.next(sel)
		f.start, f.n = inside.start, inside.n
		if err := part.filter(f); err != nil {
			return err
		}
		sel, f.at = rest, f.at+inside.n
	}
	return nil
}

func (c *chunked) field(i int) source {
	projected := &chunked{typ: c.typ.Fields[i].Type, starts: c.starts}
	for _, part := range c.parts {
		projected.parts = append(projected.parts, part.field(i))
	}
	return projected
}

// structure is a struct whose fields are stored apart.
type structure struct {
	present source // of booleans; nil if the struct is not nullable
	fields  []source
}

func (s *structure) read(sel selection, dst *Vector) error {
	own := dst.scratch()
	children := own.fields(len(s.fields) + 1)
	dst.assign(Vector{Len: sel.n, StableBuffers: true, Children: children[:len(s.fields)]})
	if present := &children[len(s.fields)]; s.present != nil {
		if err := s.present.read(sel, present); err != nil {
			return err
		}
		present.Flatten()
		bits := cast[uint64](reuse(&own.validity, bitmap.Words(sel.n)*8))
		if bitmap.FromBytes(bits, present.Data); bitmap.Count(bits, 0, sel.n) < sel.n {
			dst.Validity = bits
		}
	}
	for i, field := range s.fields {
		if err := field.read(sel, &children[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *structure) filter(rangeFilter) error { return invalid("cannot filter a struct") }

func (s *structure) field(i int) source { return s.fields[i] }
