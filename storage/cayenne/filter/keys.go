package filter

import (
	"bytes"
	"sort"

	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
)

// KeyRanges returns, in ascending order, the ranges of index keys whose first
// column passes. For In and IsNull, each From is the key of one value.
func (p *Predicate) KeyRanges() []index.Range {
	if ranges := p.ranges.Load(); ranges != nil {
		return *ranges
	}
	ranges := p.makeKeyRanges()
	p.ranges.Store(&ranges)
	return ranges
}

func (p *Predicate) makeKeyRanges() []index.Range {
	if p.Kind == scan.Range {
		r := index.Range{From: []byte{index.ValueMark}, To: []byte{index.NullMark}}
		if !p.Low.IsNull() {
			if r.From = p.key(p.Low); p.LowOpen {
				r.From = index.After(r.From)
			}
		}
		if !p.High.IsNull() {
			if r.To = p.key(p.High); !p.HighOpen {
				r.To = index.After(r.To)
			}
		}
		return []index.Range{r}
	}
	ranges := make([]index.Range, len(p.Points()))
	for i, value := range p.Points() {
		key := p.key(value)
		ranges[i] = index.Range{From: key, To: index.After(key)}
	}
	return ranges
}

// Points returns the values that pass an In, or the NULL that passes IsNull.
func (p *Predicate) Points() []vector.Value {
	if p.Kind == scan.IsNull {
		return []vector.Value{{}}
	}
	return p.Values
}

func (p *Predicate) key(value vector.Value) []byte {
	if value.IsNull() {
		return []byte{index.NullMark}
	}
	return p.Target.Type.AppendValueKey(append(make([]byte, 0, 16), index.ValueMark), value)
}

func contains(ranges []index.Range, key []byte) bool {
	i := sort.Search(len(ranges), func(i int) bool { return bytes.Compare(key, ranges[i].To) < 0 })
	return i < len(ranges) && bytes.Compare(ranges[i].From, key) <= 0
}
