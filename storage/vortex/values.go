package vortex

import (
	"slices"
	"sort"

	"pimento/storage/vortex/internal/alp"
	"pimento/storage/vortex/internal/fastlanes"
)

// values are fixed-width values in a form that is quick to scan and to index.
// They are validated when parsed, so reading them cannot fail. Encodings
// without such a form are converted to one of these as they are parsed.
type values interface {
	// decode fills out with the values from start.
	decode(start int, out []byte, s *scratch)
	// take fills out with the values at start plus each of the sorted rows.
	take(start int, rows []uint32, out []byte, s *scratch)
	// measure adds the memory that the values hold.
	measure(m *meter)
}

// plain values are not encoded.
type plain struct {
	data  []byte
	width int
}

func (p *plain) at(i int) []byte { return p.data[i*p.width:][:p.width] }

func (p *plain) len() int { return len(p.data) / p.width }

func (p *plain) decode(start int, out []byte, _ *scratch) { copy(out, p.data[start*p.width:]) }

func (p *plain) take(start int, rows []uint32, out []byte, _ *scratch) {
	gather(out, p.data, p.width, start, rows)
}

func (p *plain) measure(m *meter) { m.add(p.data) }

// constant values are all the same.
type constant struct{ value []byte }

func (c *constant) decode(_ int, out []byte, _ *scratch) { fill(out, c.value) }

func (c *constant) take(_ int, _ []uint32, out []byte, _ *scratch) { fill(out, c.value) }

func (c *constant) measure(*meter) {}

// sequence values are base + i*step, which never wraps.
type sequence struct {
	base, step int64
	width      int
}

func (q *sequence) at(i int) int64 { return q.base + int64(i)*q.step }

func (q *sequence) decode(start int, out []byte, s *scratch) {
	ints := cast[int64](s.borrow(len(out) / q.width * 8))
	for i := range ints {
		ints[i] = q.at(start + i)
	}
	storeInts(out, q.width, ints)
	s.release()
}

func (q *sequence) take(start int, rows []uint32, out []byte, s *scratch) {
	ints := cast[int64](s.borrow(len(rows) * 8))
	for i, row := range rows {
		ints[i] = q.at(start + int(row))
	}
	storeInts(out, q.width, ints)
	s.release()
}

func (q *sequence) measure(*meter) {}

// packed values are base plus a bit-packed number, which never wraps. They may
// be wider than the packed words.
type packed struct {
	format fastlanes.Format
	data   []byte
	offset int // of the first value in the first block
	base   int64
	width  int
}

func (p *packed) block(i int) []byte { return p.data[i/blockLen*p.format.BlockSize():] }

// unpack fills out with the block that holds position i.
func (p *packed) unpack(out []byte, i int) { p.format.Unpack(out, p.width, p.block(i), uint64(p.base)) }

func (p *packed) decode(start int, out []byte, s *scratch) {
	size := blockLen * p.width
	for i := start + p.offset; len(out) > 0; i += blockLen - i%blockLen {
		if i%blockLen == 0 && len(out) >= size {
			p.unpack(out, i)
			out = out[size:]
			continue
		}
		block := s.borrow(size)
		p.unpack(block, i)
		out = out[copy(out, block[i%blockLen*p.width:]):]
		s.release()
	}
}

func (p *packed) take(start int, rows []uint32, out []byte, s *scratch) {
	start += p.offset
	block := s.borrow(blockLen * 8)
	for dense := fastlanes.UnpackThreshold(); len(rows) > 0; {
		first := (start + int(rows[0])) &^ (blockLen - 1)
		n := below(rows, first+blockLen-start)
		if n >= dense {
			p.unpack(block, first)
			gather(out, block, p.width, start-first, rows[:n])
		} else {
			ints := cast[int64](block)[:n]
			p.format.Take(ints, p.data, start, rows[:n], p.base)
			storeInts(out, p.width, ints)
		}
		rows, out = rows[n:], out[n*p.width:]
	}
	s.release()
}

func (p *packed) measure(m *meter) { m.add(p.data) }

// below returns how many of the sorted numbers are less than limit. It gallops,
// so that small answers are cheap.
func below(sorted []uint32, limit int) int {
	lo, hi := 0, 1
	for hi < len(sorted) && int(sorted[hi]) < limit {
		lo, hi = hi, hi*4
	}
	for hi = min(hi, len(sorted)); lo < hi; {
		if mid := (lo + hi) >> 1; int(sorted[mid]) < limit {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// patched values are inner's, but for some rows.
type patched struct {
	inner   values
	rows    []uint32 // increasing
	patches plain
}

// within returns the range of the patches of the n rows from start.
func (p *patched) within(start, n int) (first, end int) {
	first = below(p.rows, start)
	return first, first + below(p.rows[first:], start+n)
}

func (p *patched) decode(start int, out []byte, s *scratch) {
	p.inner.decode(start, out, s)
	width := p.patches.width
	for i, end := p.within(start, len(out)/width); i < end; i++ {
		copy(out[(int(p.rows[i])-start)*width:], p.patches.at(i))
	}
}

func (p *patched) take(start int, rows []uint32, out []byte, s *scratch) {
	if len(rows) >= blockLen && len(rows) > int(rows[len(rows)-1])/2 { // a search for each patch would cost more than the rows in between
		all := s.borrow((int(rows[len(rows)-1]) + 1) * p.patches.width)
		p.decode(start, all, s)
		gather(out, all, p.patches.width, 0, rows)
		s.release()
		return
	}
	p.inner.take(start, rows, out, s)
	for i, j := 0, 0; i < len(rows) && j < len(p.rows); {
		switch row, patch := start+int(rows[i]), int(p.rows[j]); {
		case row < patch:
			i += below(rows[i:], patch-start)
		case row > patch:
			j += below(p.rows[j:], row)
		default:
			copy(out[i*p.patches.width:], p.patches.at(j))
			i++
		}
	}
}

func (p *patched) measure(m *meter) {
	p.inner.measure(m)
	m.add(cast[byte](p.rows), p.patches.data)
}

// runs are long stretches of one value each.
type runs struct {
	ends   []uint32 // increasing; the last is the row count
	values plain
}

func (r *runs) find(row int) int { return below(r.ends, row+1) }

func (r *runs) decode(start int, out []byte, _ *scratch) {
	for i := r.find(start); len(out) > 0; i++ {
		size := min(int(r.ends[i])-start, len(out)/r.values.width) * r.values.width
		fill(out[:size], r.values.at(i))
		start, out = int(r.ends[i]), out[size:]
	}
}

func (r *runs) take(start int, rows []uint32, out []byte, _ *scratch) {
	for i := 0; len(rows) > 0; {
		i += below(r.ends[i:], start+int(rows[0])+1)
		n := below(rows, int(r.ends[i])-start)
		fill(out[:n*r.values.width], r.values.at(i))
		rows, out = rows[n:], out[n*r.values.width:]
	}
}

func (r *runs) measure(m *meter) { m.add(cast[byte](r.ends), r.values.data) }

const codeWidth = 4

// dictionary values are looked up by codes of codeWidth bytes.
type dictionary struct {
	codes   values
	entries plain
	// sorted holds the entries if they are integers in order.
	sorted []int64
}

func (d *dictionary) decode(start int, out []byte, s *scratch) {
	codes := s.borrow(len(out) / d.entries.width * codeWidth)
	d.codes.decode(start, codes, s)
	d.entries.take(0, cast[uint32](codes), out, s)
	s.release()
}

func (d *dictionary) take(start int, rows []uint32, out []byte, s *scratch) {
	codes := s.borrow(len(rows) * codeWidth)
	d.codes.take(start, rows, codes, s)
	d.entries.take(0, cast[uint32](codes), out, s)
	s.release()
}

// codesBetween returns the range of the sorted entries from lo to hi.
func (d *dictionary) codesBetween(lo, hi int64) (first, end int) {
	first, _ = slices.BinarySearch(d.sorted, lo)
	return first, sort.Search(len(d.sorted), func(i int) bool { return d.sorted[i] > hi })
}

func (d *dictionary) measure(m *meter) {
	d.codes.measure(m)
	m.add(d.entries.data, cast[byte](d.sorted))
}

// scaled values are floats that are stored as integers of the same width.
type scaled struct {
	ints      values
	exponents alp.Exponents
	width     int
}

func (f *scaled) decode(start int, out []byte, s *scratch) {
	f.ints.decode(start, out, s)
	f.convert(out)
}

func (f *scaled) take(start int, rows []uint32, out []byte, s *scratch) {
	f.ints.take(start, rows, out, s)
	f.convert(out)
}

func (f *scaled) convert(b []byte) {
	if f.width == 4 {
		alp.Decode(cast[float32](b), cast[int32](b), f.exponents)
	} else {
		alp.Decode(cast[float64](b), cast[int64](b), f.exponents)
	}
}

func (f *scaled) measure(m *meter) { f.ints.measure(m) }
