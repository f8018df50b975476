package vortex

import (
	"bytes"
	"cmp"
	"slices"

	"pimento/storage/vortex/internal/wire"
)

// Verify reads every segment of a file that this package has written, and checks it against its checksum.
func (f *File) Verify() (err error) {
	defer catch(&err)
	require(f.checksums != nil, "the file has no checksums")
	require(string(f.readAt(wire.Locator{Length: uint32(len(magic))})) == magic, "the file does not start with "+magic)
	for segment := range f.footer.Segments {
		f.readNode(segment)
	}
	end := uint64(len(magic))
	for _, l := range slices.SortedFunc(slices.Values(f.footer.Segments), func(a, b wire.Locator) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if l.Offset > end {
			padding := f.readAt(wire.Locator{Offset: end, Length: uint32(l.Offset - end)})
			require(len(bytes.Trim(padding, "\x00")) == 0, "the padding between segments is not zero")
		}
		end = max(end, l.Offset+uint64(l.Length))
	}
	return nil
}
