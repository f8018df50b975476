package vortex

import (
	"math"
	"slices"
	"unicode/utf8"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/wire"
)

// Stats describe a zone or a whole column.
type Stats struct {
	// Min and Max bound the values that are neither null nor NaN. Strings and
	// UUIDs compare by bytes, and -0 is below +0. A bound that is not Valid is
	// unknown (or there are no such values) and proves nothing.
	Min, Max Scalar
	// Exact reports that Min and Max are values of the column. Bounds of long
	// strings are not.
	Exact bool
	// NullCount and NaNCount are -1 when unknown.
	NullCount, NaNCount int
}

// Zones are the statistics of a column's consecutive row ranges.
type Zones struct {
	// Rows is the length of every zone but the last: ZoneRows in files that
	// this package writes.
	Rows  int
	Stats []Stats
}

// The aggregates of a zone table that the package understands.
const (
	aggMin        = "vortex.min"
	aggMax        = "vortex.max"
	aggBoundedMin = "vortex.bounded_min"
	aggBoundedMax = "vortex.bounded_max"
	aggNullCount  = "vortex.null_count"
	aggNaNCount   = "vortex.nan_count"
	aggSum        = "vortex.sum"
)

const zonedVersion = 1

var countType = DType{Kind: Uint64, Nullable: true}

// boundedMaxType is the type of a truncated maximum, which may not exist.
func boundedMaxType(t DType) DType {
	t.Nullable = true
	return DType{Kind: Struct, Nullable: true, Fields: []Field{{"bound", t}, {"unknown", DType{Kind: Bool}}}}
}

func unknownStats(t DType) Stats {
	s := Stats{NullCount: -1, NaNCount: -1}
	if !t.Nullable {
		s.NullCount = 0
	}
	if !t.Kind.isFloat() {
		s.NaNCount = 0
	}
	return s
}

// hasBounds reports whether a type has a Min and a Max.
func (t DType) hasBounds() bool { return t.Kind != Struct && t.Kind != Null && !t.Kind.isList() }

// boundAt returns a stored bound, or an unknown one if it is unusable.
func boundAt(v *Vector, t DType, row int) Scalar {
	if s, ok := scalarAt(v, t, row); ok && !math.IsNaN(s.Float) {
		return s
	}
	return Scalar{}
}

func parseStats(stored wire.Stats, t DType) Stats {
	s := unknownStats(t)
	if stored.NullCount >= 0 {
		s.NullCount = int(stored.NullCount)
	}
	if stored.NaNCount >= 0 {
		s.NaNCount = int(stored.NaNCount)
	}
	bound := func(message []byte) Scalar {
		if len(message) == 0 || !t.hasBounds() {
			return Scalar{}
		}
		p := newParser(len(message))
		return boundAt(p.vector(p.constant(parseScalar(message), t, 1)), t, 0)
	}
	s.Min, s.Max = bound(stored.Min), bound(stored.Max)
	// Older writers call a bound exact even when they have cut it.
	mayBeCut := max(len(s.Min.Bytes), len(s.Max.Bytes)) > maxBoundLen-utf8.UTFMax
	s.Exact = stored.Exact && s.Min.Valid && s.Max.Valid && !mayBeCut
	return s
}

// zoneMap locates a column's zone table, whose columns are aggregates.
type zoneMap struct {
	rows       int
	aggregates []string
	segment    int
}

// parseZoneMap returns nil for a zoned layout whose table it cannot use.
func (f *File) parseZoneMap(l *wire.Layout, t DType) *zoneMap {
	table := l.Children[1]
	if table.ID != wire.FlatLayout || len(l.Metadata) == 0 {
		return nil
	}
	z := &zoneMap{segment: f.segmentOf(table)}
	var rows uint64
	if l.ID == wire.StatsLayout {
		require(len(l.Metadata) >= 4, "a zone map has no length")
		rows, z.aggregates = uint64(le.Uint32(l.Metadata)), legacyAggregates(l.Metadata[4:], t)
	} else if l.Metadata[0] == zonedVersion {
		m := parseFields(l.Metadata[1:])
		rows = m.Get(1).Uint
		for _, spec := range m.All(2) {
			z.aggregates = append(z.aggregates, string(parseFields(spec.Bytes).Get(1).Bytes))
		}
	}
	if rows == 0 || rows > math.MaxInt32 || table.Rows != (l.Rows+rows-1)/rows || table.Rows > maxArrayRows {
		return nil
	}
	z.rows = int(rows)
	// The table leaves out the aggregates that do not apply to the type.
	z.aggregates = slices.DeleteFunc(z.aggregates, func(id string) bool {
		summable := t.isOrdinal() || t.Kind.isFloat() || t.Kind == Bool
		return id == aggNaNCount && !t.Kind.isFloat() || id == aggSum && !summable
	})
	return z
}

// legacyAggregates names the columns of the older zone table, given its bitset.
func legacyAggregates(bitset []byte, t DType) (ids []string) {
	const other = ""
	least := aggMin
	if t.Kind.isString() { // truncated, but with no flag inside the column
		least = aggBoundedMin
	}
	columns := [][]string{{other}, {other}, {other}, {aggMax, other}, {least, other}, {aggSum}, {aggNullCount}, {other}, {aggNaNCount}}
	for bit, names := range columns {
		if bit/8 < len(bitset) && bitset[bit/8]>>(bit%8)&1 != 0 {
			ids = append(ids, names...)
		}
	}
	return ids
}

// loadZones reads a column's zone table, or returns nil if its shape is unknown.
func (f *File) loadZones(z *zoneMap, t DType) (zones *Zones, err error) {
	defer catch(&err)
	root, data := f.readNode(z.segment)
	if root.Encoding != wire.Struct || len(root.Children) != len(z.aggregates) {
		return nil, nil
	}
	p, table := newParser(len(data)), node{Node: root, n: (f.rows + z.rows - 1) / z.rows}
	p.charge(table.n, objectSize)
	zones = &Zones{Rows: z.rows, Stats: slices.Repeat([]Stats{unknownStats(t)}, table.n)}
	for i, id := range z.aggregates {
		column := func(t DType) *Vector { return p.vector(p.child(table, i, t, table.n)) }
		switch {
		case id == aggNullCount:
			setCounts(zones, column(countType), func(s *Stats) *int { return &s.NullCount })
		case id == aggNaNCount:
			setCounts(zones, column(countType), func(s *Stats) *int { return &s.NaNCount })
		case !t.hasBounds():
		case id == aggMin, id == aggBoundedMin:
			p.setBounds(zones, column(t), t, func(s *Stats) *Scalar { return &s.Min })
		case id == aggMax:
			p.setBounds(zones, column(t), t, func(s *Stats) *Scalar { return &s.Max })
		case id == aggBoundedMax:
			v := column(boundedMaxType(t))
			bounds := v.Children[0]
			bounds.Validity = bitmap.And(bounds.Validity, v.Validity, v.Len)
			p.setBounds(zones, &bounds, t, func(s *Stats) *Scalar { return &s.Max })
		}
	}
	exact := slices.Contains(z.aggregates, aggMin) && slices.Contains(z.aggregates, aggMax)
	for i := range zones.Stats {
		s := &zones.Stats[i]
		s.Exact = exact && s.Min.Valid && s.Max.Valid
	}
	return zones, nil
}

func setCounts(zones *Zones, counts *Vector, field func(*Stats) *int) {
	for i, count := range Values[uint64](counts) {
		if counts.Valid(i) {
			require(count <= uint64(zones.Rows), "a zone's count is too large")
			*field(&zones.Stats[i]) = int(count)
		}
	}
}

func (p *parser) setBounds(zones *Zones, bounds *Vector, t DType, field func(*Stats) *Scalar) {
	for i := range zones.Stats {
		bound := boundAt(bounds, t, i)
		p.charge(len(bound.Bytes), 1)
		*field(&zones.Stats[i]) = bound
	}
}
