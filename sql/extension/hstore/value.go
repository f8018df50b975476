// Package hstore is the extension of that name: a set of string keys, each with a string or NULL.
//
// A value is its pairs in the order in which they print: shorter keys first,
// and then by bytes. A pair is the key's length as a uvarint, the key, the
// value's length plus one (0 for NULL), and the value. Equal values are equal bytes.
package hstore

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type pair struct {
	key, value []byte
	isNull     bool
}

func (p pair) equals(q pair) bool { return p.isNull == q.isNull && bytes.Equal(p.value, q.value) }

func (p pair) pushValue(out *vector.Vector) {
	if p.isNull {
		out.PushNull()
	} else {
		out.PushBytes(p.value)
	}
}

// pairAt returns a key with a row of a vector of strings.
func pairAt(key []byte, values *vector.Vector, row int) pair {
	if values.IsNull(row) {
		return pair{key: key, isNull: true}
	}
	return pair{key: key, value: values.Bytes(row)}
}

func compareKeys(a, b []byte) int { return cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b)) }

func pairsOf(data []byte) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		for rest := data; len(rest) > 0; {
			var p pair
			length, size := binary.Uvarint(rest)
			p.key, rest = rest[size:][:length], rest[size:][length:]
			length, size = binary.Uvarint(rest)
			p.isNull, length = length == 0, max(length, 1)-1
			p.value, rest = rest[size:][:length], rest[size:][length:]
			if !yield(p) {
				return
			}
		}
	}
}

// lookUp gives a NULL value for a key that is absent.
func lookUp(data, key []byte) (_ pair, found bool) {
	for p := range pairsOf(data) {
		if order := compareKeys(p.key, key); order == 0 {
			return p, true
		} else if order > 0 {
			break
		}
	}
	return pair{isNull: true}, false
}

// pairList holds pairs in any order, and is reused from row to row.
type pairList struct {
	pairs []pair
	data  []byte
}

func (l *pairList) add(p pair) { l.pairs = append(l.pairs, p) }

// load makes the list a value's pairs, for many searches.
func (l *pairList) load(data []byte) *pairList {
	l.pairs = slices.AppendSeq(l.pairs[:0], pairsOf(data))
	return l
}

// search is lookUp in a list that load has filled.
func (l *pairList) search(key []byte) (_ pair, found bool) {
	if i, found := slices.BinarySearchFunc(l.pairs, key, func(p pair, key []byte) int { return compareKeys(p.key, key) }); found {
		return l.pairs[i], true
	}
	return pair{isNull: true}, false
}

// sort puts the pairs in order, and keeps the first of those with one key.
func (l *pairList) sort() {
	slices.SortStableFunc(l.pairs, func(a, b pair) int { return compareKeys(a.key, b.key) })
	l.pairs = slices.CompactFunc(l.pairs, func(a, b pair) bool { return bytes.Equal(a.key, b.key) })
}

// push adds the list's value to out.
func (l *pairList) push(out *vector.Vector) error {
	l.sort()
	l.data = l.data[:0]
	for _, p := range l.pairs {
		if len(l.data)+len(p.key)+len(p.value) > types.MaxValueBytes {
			return pgerror.New(pgerror.ProgramLimitExceeded, "an hstore cannot be larger than %d bytes", types.MaxValueBytes)
		}
		if l.data = append(binary.AppendUvarint(l.data, uint64(len(p.key))), p.key...); p.isNull {
			l.data = append(l.data, 0)
		} else {
			l.data = append(binary.AppendUvarint(l.data, uint64(len(p.value)+1)), p.value...)
		}
	}
	out.PushBytes(l.data)
	return nil
}

func count(data []byte) (n int) {
	for range pairsOf(data) {
		n++
	}
	return n
}

// appendSortForm gives PostgreSQL's order: by all the strings run together, then by their number, and then by where they end.
func appendSortForm(dst, data []byte) []byte {
	for p := range pairsOf(data) {
		dst = append(append(dst, p.key...), p.value...)
	}
	dst = binary.BigEndian.AppendUint32(append(dst, 0), uint32(count(data)))
	for p := range pairsOf(data) {
		dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(len(p.key))), uint32(len(p.value)))
		if dst = append(dst, 0); p.isNull {
			dst[len(dst)-1] = 1
		}
	}
	return dst
}

func errNullKey() error {
	return pgerror.New(pgerror.NullValueNotAllowed, "null value not allowed for hstore key")
}
