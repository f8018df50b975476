package aggfn

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"pimento/sql/function"
	"pimento/sql/memory"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// collectNumbers packs each value as a word that orders it, in no order of rows. A percentile is then selected without a sort.
var collectNumbers = &function.Def{Name: "within_group_unsorted", Args: function.Args(types.Any), Result: types.Bytea, Strict: true,
	NewAggregate: func(*function.Call) function.Aggregate { return &packedNumbers{} }}

// isNumber reports whether a type's values fit such a word.
func isNumber(t *types.Type) bool {
	return t.Kind >= vector.Int16 && t.Kind <= vector.Float64 && t.SortForm == nil
}

const signBit = 1 << 63

func wordOf(x float64) uint64 {
	if x != x {
		return math.MaxUint64
	}
	word := math.Float64bits(x)
	return word ^ (uint64(int64(word)>>63) | signBit)
}

func numberOf(kind vector.Kind, word uint64) vector.Value {
	x := math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit))
	if word == math.MaxUint64 {
		x = math.NaN()
	}
	switch kind {
	case vector.Float32:
		return vector.ValueOf(kind, float32(x))
	case vector.Float64:
		return vector.ValueOf(kind, x)
	}
	value, _ := vector.IntValue(kind, int64(word^signBit)) // it came from that kind
	return value
}

type packedNumbers struct {
	packedRows
	words []uint64
	wide  []int64
	// A group's span stops growing at pieceBytes, and is emptied into pieces, which are never moved again.
	pieces     map[uint32][][]byte
	piecesSize int
}

const pieceBytes = 32 << 10

func (a *packedNumbers) Size() int { return a.packedRows.Size() + a.piecesSize }

func (a *packedNumbers) addPieces(group uint32, pieces ...[]byte) error {
	if a.pieces == nil {
		a.pieces = map[uint32][][]byte{}
	}
	for _, piece := range pieces {
		a.piecesSize += len(piece)
	}
	if a.pieces[group] = append(a.pieces[group], pieces...); len(a.pieces[group]) >= types.MaxValueBytes/pieceBytes-2 {
		return errLargeGroup()
	}
	return nil
}

func (a *packedNumbers) push(group uint32, packed []byte) error {
	s := &a.states[group]
	for int(s.length)+len(packed) > pieceBytes {
		taken := pieceBytes - int(s.length)
		if err := a.addPieces(group, bytes.Join([][]byte{a.get(s), packed[:taken]}, nil)); err != nil {
			return err
		}
		s.length, packed = 0, packed[taken:]
	}
	return a.add(group, packed)
}

func (a *packedNumbers) Finish(from, to int, out *vector.Vector) error {
	for group := from; group < to; group++ {
		if pieces := a.pieces[uint32(group)]; pieces != nil {
			whole := memory.Make[byte](0, len(pieces)*pieceBytes+int(a.states[group].length))
			for _, piece := range pieces {
				whole = append(whole, piece...)
			}
			out.PushOwned(append(whole, a.get(&a.states[group])...))
		} else if err := a.arena.Finish(group, group+1, out); err != nil {
			return err
		}
	}
	return nil
}

func (a *packedNumbers) Update(groups []uint32, args []*vector.Vector, rows int) error {
	a.words = vector.Resize(a.words, rows)
	switch v := args[0]; v.Kind {
	case vector.Float32:
		floatWords(a.words, vector.Values[float32](v))
	case vector.Float64:
		floatWords(a.words, vector.Values[float64](v))
	default:
		for i, x := range v.Integers(&a.wide)[:rows] {
			a.words[i] = uint64(x) ^ signBit
		}
	}
	var packed [8]byte
	for row, group := range everyRow(groups, rows) {
		if s := &a.states[group]; s.length+8 <= min(s.room, pieceBytes) {
			binary.LittleEndian.PutUint64(a.bytes[s.offset+int(s.length):], a.words[row])
			s.length += 8
		} else if err := a.push(group, binary.LittleEndian.AppendUint64(packed[:0], a.words[row])); err != nil {
			return err
		}
	}
	return nil
}

func floatWords[T float](words []uint64, values []T) {
	for i, x := range values[:len(words)] {
		words[i] = wordOf(float64(x))
	}
}

func (a *packedNumbers) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*packedNumbers)
	for i, group := range from {
		if pieces := source.pieces[group]; pieces != nil {
			if err := a.addPieces(to[i], pieces...); err != nil {
				return err
			}
		}
		if s := &source.states[group]; s.seen {
			if err := a.push(to[i], source.get(s)); err != nil {
				return err
			}
		}
	}
	return nil
}

// unsortedNumbers finds the values at some places of a group's order.
type unsortedNumbers struct {
	kind       vector.Kind
	descending bool
	words      []uint64
	// settled lists, in order, places before which no word is greater than any from there on.
	settled []int
}

func (n *unsortedNumbers) reset(kind vector.Kind, descending bool, packed []byte) {
	n.kind, n.descending, n.words = kind, descending, vector.Resize(n.words, len(packed)/8)
	for i := range n.words {
		n.words[i] = binary.LittleEndian.Uint64(packed[8*i:])
	}
	n.settled = append(n.settled[:0], 0, len(n.words))
}

func (n *unsortedNumbers) Len() int { return len(n.words) }

// Get is a quickselect that keeps its partitions for the next call. After too many poor pivots it sorts.
func (n *unsortedNumbers) Get(place int) vector.Value {
	if n.descending {
		place = len(n.words) - 1 - place
	}
	for tries := 2 * bits.Len(uint(len(n.words))); ; tries-- {
		next, _ := slices.BinarySearch(n.settled, place+1)
		from, to := n.settled[next-1], n.settled[next]
		part := n.words[from:to]
		if len(part) <= 32 || tries == 0 {
			slices.Sort(part)
			return numberOf(n.kind, n.words[place])
		}
		a, b, c := part[len(part)/7], part[len(part)/2], part[len(part)-1-len(part)/5]
		pivot := max(min(a, b), min(max(a, b), c))
		cut := from + moveBelow(part, pivot)
		if cut == from && pivot < math.MaxUint64 { // it is the least, and its equals go first
			if cut = from + moveBelow(part, pivot+1); place < cut && cut < to {
				n.settled = slices.Insert(n.settled, next, cut)
			}
			if place < cut {
				return numberOf(n.kind, pivot)
			}
		} else if cut == from {
			return numberOf(n.kind, pivot)
		}
		n.settled = slices.Insert(n.settled, next, cut)
	}
}

// moveBelow moves the words under a pivot to the front, without a branch, and counts them.
func moveBelow(words []uint64, pivot uint64) (count int) {
	for i, word := range words {
		words[i], words[count] = words[count], word
		_, isBelow := bits.Sub64(word, pivot, 0)
		count += int(isBelow)
	}
	return count
}
