package vortex

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/compress"
	"pimento/storage/vortex/internal/fastlanes"
	"pimento/storage/vortex/internal/wire"
)

// tree makes a node whose metadata is the given fields, from 1.
func tree(encoding string, fields []int, parts ...any) *wire.Node {
	n := &wire.Node{Encoding: encoding}
	for i, v := range fields {
		n.Metadata = n.Metadata.AddInt(wire.FieldNumber(i+1), v)
	}
	for _, part := range parts {
		switch part := part.(type) {
		case *wire.Node:
			n.Children = append(n.Children, part)
		case []byte:
			n.Buffers = append(n.Buffers, wire.Buffer{Data: part})
		case wire.Message:
			n.Metadata = append(n.Metadata, part...)
		}
	}
	return n
}

func prim[T any](values ...T) *wire.Node { return tree(wire.Primitive, nil, cast[byte](values)) }

func bitsOf(b byte) *wire.Node { return tree(wire.Bool, nil, []byte{b}) }

func packedBytes(bits int, values ...int64) []byte {
	return fastlanes.Format{Word: 1, Bits: bits}.Pack(values, 0)
}

func listScalar(items ...wire.Message) []byte {
	var list wire.Message
	for _, item := range items {
		list = list.AddBytes(1, item)
	}
	return wire.Message{}.AddBytes(wire.ScalarList, list)
}

func render(v *Vector, t DType, row int) string {
	if !v.Valid(row) {
		return "null"
	}
	var parts []string
	switch s, ok := scalarAt(v, t, row); {
	case t.Kind.isList():
		span := Values[Span](v)[row]
		for i := range min(span.Len, 10) {
			parts = append(parts, render(&v.Children[0], *t.Elem, int(span.Offset+i)))
		}
	case t.Kind == Struct:
		for i, f := range t.Fields {
			parts = append(parts, render(&v.Children[i], f.Type, row))
		}
	case ok && t.Kind.isString():
		return string(s.Bytes)
	case t.Kind.isFloat():
		return fmt.Sprint(s.Float)
	default:
		return fmt.Sprint(s.Int)
	}
	return fmt.Sprint(parts)
}

// readTree parses a tree and reads it in every way.
func readTree(nd node) (rows string, err error) {
	defer catch(&err)
	a := newParser(0).array(nd)
	a.measure(new(meter))
	var v Vector
	a.read(selection{0, 2, []uint32{0, uint32(nd.n - 1)}}, &v)
	if nd.typ.isOrdinal() {
		a.filter(rangeFilter{n: nd.n, lo: 2, hi: 9, mask: slices.Repeat([]uint64{math.MaxUint64}, bitmap.Words(nd.n)), scratch: v.scratch()})
	}
	a.read(selection{n: nd.n}, &v)
	var parts []string
	for row := range nd.n {
		parts = append(parts, render(&v, nd.typ, row))
	}
	return strings.Join(parts, " "), nil
}

type treeCase struct {
	node
	want string
}

// foreignTrees are legal arrays that the writer never makes.
func foreignTrees() []treeCase {
	i8, text, flag := DType{Kind: Int8}, DType{Kind: Utf8}, DType{Kind: Bool}
	pair, list := DType{Kind: Struct, Fields: []Field{{"n", i8}, {"b", flag}}}, DType{Kind: List, Elem: &i8}
	pairs, long := tree(wire.Struct, nil, prim[int8](1, 2), bitsOf(0b10)), "more than twelve bytes"
	views := cast[byte]([]View{makeView([]byte(long), 1, 2), {Len: 99, Buffer: 99}, makeView([]byte("ab"), 0, 0)})
	patches := func(field wire.FieldNumber, count, offset int) wire.Message {
		return wire.Message{}.AddBytes(field, wire.Message{}.AddInt(1, count).AddInt(2, offset))
	}
	runIndexes := make([]uint8, 2*blockLen)
	copy(runIndexes[blockLen-2:], []uint8{0, 1, 7, 7})
	words := tree(wire.VarBin, nil, []byte("xxabc"), prim[uint8](2, 3, 5))
	return []treeCase{
		{node{tree(wire.ZigZag, nil, prim[uint8](0, 1, 2, 255)), i8, 4}, "0 -1 1 -128"},
		{node{tree(wire.Bool, []int{5}, []byte{0b1010_0000, 1}), flag, 4}, "1 0 1 1"},
		{node{tree(wire.ByteBool, nil, []byte{0, 2, 1}, bitsOf(0b011)), flag, 3}, "0 1 null"},
		{node{tree(wire.VarBinView, nil, []byte{}, []byte("--"+long), views, bitsOf(0b101)), text, 3}, long + " null ab"},
		{node{tree(wire.Chunked, nil, prim[uint64](0, 2, 2, 4), words, tree(wire.Null, nil), words), text, 4}, "a bc a bc"},
		{node{tree(wire.RLE, []int{3, 2 * blockLen, 0, 2, 0, blockLen - 2}, prim[int8](5, 6, 7), prim(runIndexes...), prim[uint8](10, 12)), i8, 4}, "5 6 7 7"},
		{node{tree(wire.RunEnd, []int{0, 2, 3}, prim[uint8](4, 9), pairs), pair, 3}, "[1 0] [2 1] [2 1]"},
		{node{tree(wire.Dict, []int{2}, tree(wire.Primitive, nil, []byte{1, 200, 0}, bitsOf(0b101)), pairs), pair, 3}, "[2 1] null [1 0]"},
		{node{tree(wire.Dict, []int{2}, prim[uint8](1, 0), tree(wire.Masked, nil, words, bitsOf(0b10))), text, 2}, "bc null"},
		{node{tree(wire.Sparse, nil, patches(1, 2, 10), []byte(wire.Message{}.AddInt(wire.ScalarNull, 0)), prim[uint8](10, 12), words), text, 4}, "a null bc null"},
		{node{tree(wire.FoR, nil, wire.I8.Scalar(120), tree(wire.BitPacked, []int{4, 1}, packedBytes(4, 0, 7, 8))), i8, 2}, "127 -128"},
		{node{tree(wire.BitPacked, []int{8}, packedBytes(8, -1, 5)), i8, 2}, "-1 5"},
		{node{tree(wire.BitPacked, []int{0}, patches(3, 1, 0), []byte{}, prim[uint8](1), prim[int8](9), bitsOf(0b011)), i8, 3}, "0 9 null"},
		{node{tree(wire.Sequence, nil, wire.Message{}.AddBytes(1, wire.U8.Scalar(9)).AddBytes(2, wire.I8.Scalar(-3))), DType{Kind: Uint8}, 4}, "9 6 3 0"},
		{node{tree(wire.Decimal, []int{1}, cast[byte]([]int16{-300, 7})), DType{Kind: Decimal, Precision: 4}, 2}, "-300 7"},
		{node{tree(wire.ListView, []int{3}, prim[int8](1, 2, 3), prim[uint8](1, 0), prim[uint8](2, 2)), list, 2}, "[2 3] [1 2]"},
		{node{tree(wire.Constant, nil, listScalar(wire.I8.Scalar(4), wire.I8.Scalar(5))), list, 2}, "[4 5] [4 5]"},
		{node{tree(wire.Constant, nil, listScalar(wire.I8.Scalar(4), wire.Message{}.AddInt(wire.ScalarBool, 1))), pair, 2}, "[4 1] [4 1]"},
		{node{tree(wire.FSST, nil, []byte("hello\x00\x00\x00"), []byte{5}, tree(wire.VarBin, nil, []byte{0, 255, '!', 0}, prim[uint8](0, 3, 4))), text, 2}, "hello! hello"},
		{node{tree(wire.OnPair, []int{0, 0, 2, 3}, []byte("abc"), prim[uint8](0, 2, 3), prim[uint8](1, 0, 0), prim[uint8](0, 2, 3), prim[uint8](3, 2)), text, 2}, "cab ab"},
		{node{tree(wire.ALPRD, []int{16, 1, 0x3fc0, 1}, patches(5, 1, 0), prim[uint16](0, 0), prim[uint32](0, 0), prim[uint8](1), prim[uint16](0xc000)), DType{Kind: Float32}, 2}, "1.5 -2"},
	}
}

func TestForeignTrees(t *testing.T) {
	for _, c := range foreignTrees() {
		if got, err := readTree(c.node); err != nil || got != c.want {
			t.Errorf("%s of %s gives %q and %v, want %q", c.Encoding, c.typ, got, err, c.want)
		}
	}
}

func TestRefusedTrees(t *testing.T) {
	_, err := readTree(node{tree("acme.squeeze", nil), DType{Kind: Int8}, 1})
	if !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "acme.squeeze") {
		t.Errorf("an unknown encoding gives %v", err)
	}
	bomb := tree(wire.ListView, []int{maxArrayRows}, compress.Constant(wire.I64.Scalar(1)), prim[uint8](0), prim[uint8](1))
	if _, err := readTree(node{bomb, DType{Kind: List, Elem: &DType{Kind: Int64}}, 1}); !errors.Is(err, ErrCorrupt) {
		t.Errorf("a few bytes that expand to half a gigabyte give %v", err)
	}
}

// cloneTree copies a tree, and lists the copy's nodes.
func cloneTree(n *wire.Node, nodes *[]*wire.Node) *wire.Node {
	c := &wire.Node{Encoding: n.Encoding, Metadata: slices.Clone(n.Metadata)}
	*nodes = append(*nodes, c)
	for _, b := range n.Buffers {
		c.Buffers = append(c.Buffers, wire.Buffer{Data: slices.Clone(b.Data)})
	}
	for _, child := range n.Children {
		c.Children = append(c.Children, cloneTree(child, nodes))
	}
	return c
}

// Trees that are well framed but make no sense must give errors, not panics.
func TestSenselessTrees(t *testing.T) {
	cases := foreignTrees()
	for _, kind := range []Kind{Int64, Float64, Decimal, Timestamp, UUID} {
		for _, value := range []func(i int64) int64{
			func(i int64) int64 { return i / 100 << 40 }, func(i int64) int64 { return i * i % 3 * 1e9 },
			func(i int64) int64 { return int64(math.Float64bits(float64(i%77) / 10)) },
		} {
			typ, values := DType{Kind: kind, Nullable: true, Unit: Microseconds}, make([]int64, 600)
			for i := range values {
				values[i] = value(int64(i))
			}
			v := Vector{Len: 300, Width: typ.Width(), Data: cast[byte](values)[:300*typ.Width()], Validity: []uint64{5, 1, 3, 7, 9}}
			cases = append(cases, treeCase{node: node{encoder{}.encode(&v, typ), typ, v.Len}})
		}
	}
	texts := NewStrings(strings.Fields(strings.Repeat("a", 300)+" b "+strings.Repeat("cd", 300)), nil)
	cases = append(cases, treeCase{node: node{encoder{zstd: true}.encode(&texts, DType{Kind: Utf8}), DType{Kind: Utf8}, texts.Len}})

	rng := rand.New(rand.NewPCG(9, 9))
	for range 60000 {
		c, other := cases[rng.IntN(len(cases))].node, cases[rng.IntN(len(cases))].node
		var nodes, donors []*wire.Node
		c.Node = cloneTree(c.Node, &nodes)
		cloneTree(other.Node, &donors)
		for range 1 + rng.IntN(2) {
			switch n, donor := nodes[rng.IntN(len(nodes))], donors[rng.IntN(len(donors))]; rng.IntN(8) {
			case 0:
				*n = *donor
			case 1:
				n.Encoding = donor.Encoding
			case 2:
				c.typ = other.typ
			case 3:
				c.n = 1 + rng.IntN(c.n+2)
			case 4:
				n.Children = append(slices.Clip(n.Children), donor)[:rng.IntN(len(n.Children)+2)]
			case 5:
				n.Metadata = n.Metadata.AddInt(wire.FieldNumber(1+rng.IntN(7)), rng.IntN(1+rng.IntN(12)))
			default:
				if data := append(n.Buffers, wire.Buffer{Data: n.Metadata})[rng.IntN(len(n.Buffers)+1)].Data; len(data) > 0 {
					data[rng.IntN(len(data))] = byte(rng.IntN(1+rng.IntN(256)) - 1)
				}
			}
		}
		if _, err := readTree(c); err != nil && !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrUnsupported) {
			t.Fatal(err)
		}
	}
}

// Other writers may keep whole rows in each segment.
func TestChunksOfStructs(t *testing.T) {
	var out bytes.Buffer
	w, err := NewWriter(&out, []Field{{"n", DType{Kind: Int8}}, {"b", DType{Kind: Bool}}}, WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	root := &wire.Layout{ID: wire.ChunkedLayout, Rows: 4}
	for i := range int8(2) {
		segment := tree(wire.Struct, nil, compress.Constant(wire.I8.Scalar(int64(i))), compress.Bits([]uint64{0b10}, 2)).Marshal()
		root.Children = append(root.Children, w.writeSegment(piece{segment, 2, checksum(segment.Data)}))
	}
	w.writeTail(root)
	f, err := Open(bytes.NewReader(out.Bytes()), w.Size(), ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var flags Vector
	mask := []uint64{0b1111}
	if err := errors.Join(f.Column(0).Filter(0, 4, 1, 1, mask), f.Column(1).Read(1, 3, &flags)); err != nil {
		t.Fatal(err)
	}
	if mask[0] != 0b1100 || !slices.Equal(Values[bool](&flags), []bool{true, false, true}) {
		t.Errorf("the mask is %b, and the flags are %v", mask[0], Values[bool](&flags))
	}
}
