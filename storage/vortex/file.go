package vortex

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"pimento/storage/vortex/internal/wire"
)

const (
	magic         = "VTXF"
	formatVersion = 1
	trailerSize   = 8
	// tailGuess is how much Open reads at first. It covers any postscript.
	tailGuess = 64 << 10

	// checksumKey names the metadata entry that holds a CRC-32C of each segment,
	// and then the tailChecksum.
	checksumKey = "crc32c"
	// maxMetadata is the format's limit on metadata entries.
	maxMetadata = 16
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(b []byte) uint32 { return crc32.Checksum(b, castagnoli) }

// tailChecksum covers the tail's parts, then each user entry's key and value,
// then the segments' checksums.
func tailChecksum(pieces [][]byte) (sum uint32) {
	for _, piece := range pieces {
		sum = crc32.Update(sum, castagnoli, piece)
	}
	return sum
}

var fileIDs atomic.Uint64

// ReadOptions configure Open.
type ReadOptions struct {
	// Cache keeps parsed segments. Without one, a segment lasts only while a
	// Vector that was read from it does.
	Cache Cache
}

// File is an open Vortex file. It is safe for concurrent use.
type File struct {
	id    uint64
	r     io.ReaderAt
	size  int64
	cache Cache

	rows     int
	fields   []Field
	columns  []*Column
	metadata map[string][]byte

	footer    wire.Footer
	checksums []byte // four bytes per segment, or nil
	chunks    []*chunk
	memory    int
}

// Open reads the tail of a file of size bytes, usually with one call of r.
// Errors of r are returned wrapped, and are not ErrCorrupt unless the file is
// shorter than size.
func Open(r io.ReaderAt, size int64, opts ReadOptions) (_ *File, err error) {
	if err := checkByteOrder(); err != nil {
		return nil, err
	}
	defer catch(&err)
	f := &File{id: fileIDs.Add(1), r: r, size: size, cache: opts.Cache}
	if f.cache == nil {
		f.cache = noCache{}
	}
	parts := f.readTail()
	if len(parts[wire.DTypePart]) == 0 {
		return nil, unsupported("a file without its type")
	}
	f.footer, err = wire.UnmarshalFooter(parts[wire.FooterPart])
	must(err)
	require(f.checksums == nil || len(f.checksums) == 4*len(f.footer.Segments), "checksums do not match the segments")
	root, err := wire.UnmarshalLayout(parts[wire.LayoutPart], f.footer.Layouts)
	must(err)
	require(root.Rows <= math.MaxInt/2, "too many rows")
	f.rows = int(root.Rows)
	f.openColumns(root, unmarshalDType(parts[wire.DTypePart]))
	if len(parts[wire.StatsPart]) > 0 {
		stats, err := wire.UnmarshalStats(parts[wire.StatsPart])
		must(err)
		for i := 0; len(stats) == len(f.columns) && i < len(stats); i++ {
			f.columns[i].stats = parseStats(stats[i], f.columns[i].typ)
		}
	}
	return f, nil
}

// Fields returns the columns' names and types. A file whose root is not a
// non-nullable struct has one column with an empty name.
func (f *File) Fields() []Field { return f.fields }

// Rows returns the number of rows.
func (f *File) Rows() int { return f.rows }

// Column returns the column of Fields()[i].
func (f *File) Column(i int) *Column { return f.columns[i] }

// Metadata returns the value of a user metadata entry, or nil.
func (f *File) Metadata(key string) []byte { return f.metadata[key] }

// Size estimates the memory that the File holds outside the cache, in bytes.
func (f *File) Size() int {
	zones := f.rows/ZoneRows + 1
	return f.memory + (len(f.chunks)+len(f.columns))*objectSize + len(f.columns)*zones*objectSize/2
}

// Evict drops the file's segments from the cache. The File stays usable.
func (f *File) Evict() {
	for _, c := range f.chunks {
		f.cache.Delete(c.key)
	}
}

func (f *File) checkRange(l wire.Locator) {
	require(l.Offset <= uint64(f.size) && uint64(l.Length) <= min(uint64(f.size)-l.Offset, math.MaxInt), "a segment is outside the file")
}

// readAt returns a range of the file in aligned memory.
func (f *File) readAt(l wire.Locator) []byte {
	f.checkRange(l)
	data := alloc(int(l.Length))
	if n, err := f.r.ReadAt(data, int64(l.Offset)); n < len(data) {
		require(err != nil && !errors.Is(err, io.EOF), "the file is truncated")
		panic(failure{fmt.Errorf("could not read Vortex file at offset %d: %w", l.Offset, err)})
	}
	return data
}

// readTail loads the metadata and checksums, and returns the tail's verified parts.
func (f *File) readTail() (parts [][]byte) {
	require(f.size >= int64(len(magic))+trailerSize, "the file is too short")
	start := uint64(max(f.size-tailGuess, 0))
	tail := f.readAt(wire.Locator{Offset: start, Length: uint32(uint64(f.size) - start)})
	trailer := tail[len(tail)-trailerSize:]
	require(string(trailer[4:]) == magic, "the file does not end with "+magic)
	if version := le.Uint16(trailer); version != formatVersion {
		panic(failure{unsupported("format version %d", version)})
	}
	end := len(tail) - trailerSize
	require(int(le.Uint16(trailer[2:])) <= end, "the postscript is too long")
	script, err := wire.UnmarshalPostscript(tail[end-int(le.Uint16(trailer[2:])) : end])
	must(err)
	require(len(script.Metadata) <= maxMetadata, "too many metadata entries")

	// One more read fetches everything that the first one missed.
	first := start
	locators := script.Parts[:]
	for _, entry := range script.Metadata {
		locators = append(locators, entry.Locator)
	}
	for _, l := range locators {
		if f.checkRange(l); l.Length > 0 {
			first = min(first, l.Offset)
		}
	}
	if first < start && start-first <= maxTailRead {
		tail, start = append(f.readAt(wire.Locator{Offset: first, Length: uint32(start - first)}), tail...), first
	}
	load := func(l wire.Locator) []byte {
		if l.Offset < start {
			return f.readAt(l)
		}
		return tail[l.Offset-start:][:l.Length]
	}
	for _, l := range script.Parts {
		parts = append(parts, load(l))
	}
	f.loadMetadata(script.Metadata, load, parts)
	return parts
}

// maxTailRead is the most that is read to save requests for a scattered tail.
const maxTailRead = 16 << 20

func (f *File) loadMetadata(entries []wire.Entry, load func(wire.Locator) []byte, parts [][]byte) {
	f.metadata = map[string][]byte{}
	covered := slices.Clone(parts)
	for _, entry := range entries {
		value := append([]byte{}, load(entry.Locator)...)
		if f.memory += len(value); entry.Key == checksumKey {
			f.checksums = value
		} else {
			f.metadata[entry.Key], covered = value, append(covered, []byte(entry.Key), value)
		}
	}
	if sums := f.checksums; sums != nil {
		require(len(sums) >= 4, "the checksums are truncated")
		f.checksums = sums[:len(sums)-4]
		require(tailChecksum(append(covered, f.checksums)) == le.Uint32(sums[len(sums)-4:]), "the tail fails its checksum")
	}
}

// readNode reads and verifies a segment, and returns its root and its bytes.
func (f *File) readNode(segment int) (*wire.Node, []byte) {
	data := f.readAt(f.footer.Segments[segment])
	if f.checksums != nil && checksum(data) != le.Uint32(f.checksums[4*segment:]) {
		panic(failure{corrupt("segment %d fails its checksum", segment)})
	}
	root, err := wire.UnmarshalNode(data, f.footer.Encodings)
	must(err)
	return root, data
}
