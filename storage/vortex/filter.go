package vortex

import (
	"math"
	"sort"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/fastlanes"
)

// rangeFilter clears the bits of a mask whose rows are outside lo to hi. Row
// start has bit at. The bounds are in order, and fit the values' type.
type rangeFilter struct {
	start, n, at int
	lo, hi       int64
	signed       bool
	mask         []uint64
	scratch      *scratch
}

// intRange returns the least and greatest int64 that a type holds.
func intRange(t DType) (least, most int64) {
	shift := 64 - 8*t.Width()
	if t.isSigned() {
		return math.MinInt64 >> shift, math.MaxInt64 >> shift
	}
	return 0, int64(min(uint64(math.MaxUint64)>>shift, math.MaxInt64))
}

func (f *rangeFilter) accepts(value []byte) bool {
	v, fits := loadInt(value, f.signed)
	return fits && f.lo <= v && v <= f.hi
}

// reject clears the bits of the rows from first up to end.
func (f *rangeFilter) reject(first, end int) { bitmap.Clear(f.mask, f.at+first-f.start, end-first) }

func (f *rangeFilter) rejectAll() { f.reject(f.start, f.start+f.n) }

func (f rangeFilter) apply(v values, width int) {
	switch v := v.(type) {
	case *packed:
		f.packed(v)
	case *constant:
		if !f.accepts(v.value) {
			f.rejectAll()
		}
	case *sequence:
		f.sequence(v)
	case *runs:
		for i, row, end := v.find(f.start), f.start, f.start+f.n; row < end; i++ {
			next := min(int(v.ends[i]), end)
			if !f.accepts(v.values.at(i)) {
				f.reject(row, next)
			}
			row = next
		}
	case *patched:
		f.patched(v, width)
	case *dictionary:
		if v.sorted == nil {
			f.decoded(v, width)
		} else if first, end := v.codesBetween(f.lo, f.hi); first == end {
			f.rejectAll()
		} else {
			f.lo, f.hi, f.signed = int64(first), int64(end-1), false
			f.apply(v.codes, codeWidth)
		}
	default:
		f.decoded(v, width)
	}
}

func (f *rangeFilter) packed(p *packed) {
	most := uint64(1)<<p.format.Bits - 1
	lo, hi := uint64(max(f.lo, p.base)-p.base), min(uint64(f.hi-p.base), most)
	if f.hi < p.base || lo > most {
		f.rejectAll()
		return
	}
	if lo == 0 && hi == most {
		return
	}
	hits := cast[uint64](f.scratch.borrow(blockLen / 8))
	for done := 0; done < f.n; {
		i := f.start + p.offset + done
		n := min(blockLen-i%blockLen, f.n-done)
		if bitmap.Any(f.mask, f.at+done, n) {
			p.format.Between((*fastlanes.Mask)(hits), p.block(i), lo, hi)
			bitmap.Keep(f.mask, f.at+done, hits, i%blockLen, n)
		}
		done += n
	}
	f.scratch.release()
}

func (f *rangeFilter) sequence(q *sequence) {
	// passed counts the leading rows that are on the near side of a bound.
	passed := func(rising, falling func(v int64) bool) int {
		return f.start + sort.Search(f.n, func(i int) bool {
			v := q.at(f.start + i)
			return q.step >= 0 && rising(v) || q.step < 0 && falling(v)
		})
	}
	f.reject(f.start, passed(func(v int64) bool { return v >= f.lo }, func(v int64) bool { return v <= f.hi }))
	f.reject(passed(func(v int64) bool { return v > f.hi }, func(v int64) bool { return v < f.lo }), f.start+f.n)
}

func (f *rangeFilter) patched(p *patched, width int) {
	first, end := p.within(f.start, f.n)
	keep := cast[bool](f.scratch.borrow(end - first))
	for i, row := range p.rows[first:end] {
		keep[i] = bitmap.Get(f.mask, f.at+int(row)-f.start) && f.accepts(p.patches.at(first+i))
	}
	f.apply(p.inner, width)
	for i, row := range p.rows[first:end] {
		bitmap.Put(f.mask, f.at+int(row)-f.start, keep[i])
	}
	f.scratch.release()
}

// decoded filters any values, a block at a time.
func (f *rangeFilter) decoded(v values, width int) {
	s := f.scratch
	block, flags, hits := s.borrow(blockLen*width), s.borrow(blockLen), cast[uint64](s.borrow(blockLen/8))
	for done := 0; done < f.n; done += blockLen {
		n := min(blockLen, f.n-done)
		if !bitmap.Any(f.mask, f.at+done, n) {
			continue
		}
		v.decode(f.start+done, block[:n*width], s)
		f.compare(cast[bool](flags[:n]), block, width)
		bitmap.FromBytes(hits, flags[:n])
		bitmap.Keep(f.mask, f.at+done, hits, 0, n)
	}
	s.borrowed -= 3
}

func (f *rangeFilter) compare(flags []bool, data []byte, width int) {
	switch width {
	case 1:
		inRange(flags, data, f.lo, f.hi)
	case 2:
		inRange(flags, cast[uint16](data), f.lo, f.hi)
	case 4:
		inRange(flags, cast[uint32](data), f.lo, f.hi)
	case 8:
		inRange(flags, cast[uint64](data), f.lo, f.hi)
	default:
		for i := range flags {
			flags[i] = f.accepts(data[i*width:][:width])
		}
	}
}

// inRange takes unsigned T, whose wrapping serves signed values as well.
func inRange[T integer](flags []bool, values []T, lo, hi int64) {
	for i, v := range values[:len(flags)] {
		flags[i] = v-T(lo) <= T(hi-lo)
	}
}
