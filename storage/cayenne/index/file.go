package index

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"

	"pimento/storage/cayenne/cache"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/objstore"
)

const (
	// A page ends at pageEntries entries, or once it has pageBytes bytes.
	pageEntries = 256
	pageBytes   = 16 << 10
	aheadBytes  = 32 << 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Summary is what the metastore keeps of a run's file.
type Summary struct {
	// The directory lies from DirectoryOffset to Size.
	DirectoryOffset, Size int
	First, Last           []byte
}

// Write merges the runs of cursors, given in position order, into a file.
func Write(w io.Writer, cursors []Cursor) (Summary, error) {
	m, err := newMerger(cursors, nil)
	if err != nil {
		return Summary{}, err
	}
	out := fileWriter{out: bufio.NewWriterSize(w, 64<<10)}
	for c := m.top(); c != nil && err == nil; c = m.top() {
		out.add(c.key, c.flaggedPosition())
		err = m.next()
	}
	if err != nil {
		return Summary{}, err
	}
	return out.finish()
}

type fileWriter struct {
	out             *bufio.Writer // keeps the first error for Flush
	summary         Summary
	page, directory []byte
	entries         int
	previous        int
}

// add writes a key as what it does not share with the last, and a position as a difference.
func (w *fileWriter) add(key []byte, position uint32) {
	shared := 0
	if w.entries == 0 {
		w.directory = codec.AppendBytes(w.directory, key)
	} else {
		for last := w.summary.Last; shared < min(len(key), len(last)) && key[shared] == last[shared]; {
			shared++
		}
	}
	if w.summary.First == nil {
		w.summary.First = bytes.Clone(key)
	}
	step := int(position&^hasNull) - w.previous
	w.page = codec.AppendBytes(codec.AppendInt(w.page, shared), key[shared:])
	w.page = codec.AppendInt(w.page, (step<<1^step>>63)<<1|int(position>>31))
	w.summary.Last, w.previous = key, int(position&^hasNull)
	if w.entries++; w.entries == pageEntries || len(w.page) >= pageBytes {
		w.endPage()
	}
}

func (w *fileWriter) endPage() {
	w.directory = codec.AppendInt(w.directory, w.writeChecked(w.page))
	w.page, w.entries, w.previous = w.page[:0], 0, 0
}

func (w *fileWriter) writeChecked(block []byte) int {
	block = binary.LittleEndian.AppendUint32(block, crc32.Checksum(block, castagnoli))
	_, _ = w.out.Write(block)
	w.summary.Size += len(block)
	return len(block)
}

func (w *fileWriter) finish() (Summary, error) {
	if w.entries > 0 {
		w.endPage()
	}
	w.summary.DirectoryOffset, w.summary.Last = w.summary.Size, bytes.Clone(w.summary.Last)
	w.writeChecked(w.directory)
	return w.summary, w.out.Flush()
}

// File is a run in an object. Its directory and pages are read on demand.
type File struct {
	Summary
	Object objstore.Object
	// Rows is the length of the segment that it indexes.
	Rows  int
	Cache *cache.Pool

	directory cache.Slot[directory]
}

type directory struct {
	firstKeys Keys
	offsets   []int // of each page, and of the end of the last
	pages     []cache.Slot[Run]
}

// Remove deletes the file and frees the memory that it has in the cache.
func (f *File) Remove() error {
	if d := f.directory.Get(); d != nil {
		for i := range d.pages {
			d.pages[i].Drop(f.Cache)
		}
		f.directory.Drop(f.Cache)
	}
	return f.Object.Store.Remove(f.Object.Name)
}

// window is the bytes of a file that were read last.
type window struct {
	offset int
	data   []byte
}

// readChecked reads a block out of a window. If that lacks it, the window moves there, and takes up to ahead bytes more.
func (f *File) readChecked(from, to, ahead int, w *window) (*codec.Reader, error) {
	if to-from < crc32.Size {
		return nil, codec.ReadError(f.Object, codec.ErrMalformed)
	}
	if from < w.offset || to > w.offset+len(w.data) {
		data := make([]byte, to-from+ahead)
		n, err := f.Object.ReadAt(data, int64(from))
		if n < to-from {
			return nil, codec.ReadError(f.Object, err)
		}
		*w = window{from, data[:n]}
	}
	block := w.data[from-w.offset : to-w.offset]
	body := block[:len(block)-crc32.Size]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(block[len(body):]) {
		return nil, codec.ReadError(f.Object, codec.ErrMalformed)
	}
	return codec.NewReader(body), nil
}

func (f *File) loadDirectory() (*directory, error) {
	if d := f.directory.Get(); d != nil {
		return d, nil
	}
	r, err := f.readChecked(f.DirectoryOffset, f.Size, 0, &window{})
	if err != nil {
		return nil, err
	}
	d, err := decodeDirectory(r, f.DirectoryOffset)
	if err != nil {
		return nil, codec.ReadError(f.Object, err)
	}
	const bytesPerPage = 40
	return f.directory.Put(f.Cache, d, cap(d.firstKeys.data)+bytesPerPage*len(d.pages), nil), nil
}

func decodeDirectory(r *codec.Reader, size int) (*directory, error) {
	d, end := &directory{offsets: []int{0}}, 0
	for r.Left() > 0 {
		d.firstKeys.push(r.Bytes())
		end += r.Int(size - end)
		d.offsets = append(d.offsets, end)
	}
	r.Require(end == size)
	d.pages = make([]cache.Slot[Run], d.firstKeys.Len())
	return d, r.Finish()
}

// loadPage returns a page, and leaves it in the cache if keep is set. One that is not kept is part of a pass, so the next ones are read with it.
func (f *File) loadPage(d *directory, number int, keep bool, w *window) (*Run, error) {
	if page := d.pages[number].Find(f.Cache); page != nil {
		return page, nil
	}
	ahead := 0
	if !keep {
		ahead = min(aheadBytes, f.DirectoryOffset-d.offsets[number+1])
	}
	r, err := f.readChecked(d.offsets[number], d.offsets[number+1], ahead, w)
	if err != nil {
		return nil, err
	}
	page, err := decodePage(r, f.Rows, min(pageEntries*len(d.firstKeys.Key(number)), pageBytes))
	if err != nil {
		return nil, codec.ReadError(f.Object, err)
	}
	if keep {
		const overhead = 200
		page = d.pages[number].Put(f.Cache, page, page.Bytes()+overhead, nil)
	}
	return page, nil
}

func decodePage(r *codec.Reader, rows, likelyKeyBytes int) (*Run, error) {
	page := newRun(pageEntries, likelyKeyBytes)
	var last []byte
	position := 0
	for r.Require(page.Len() < pageEntries) {
		page.data = append(page.data, last[:r.Int(len(last))]...)
		page.push(r.Bytes())
		code := r.Int(math.MaxInt32)
		position += code>>2 ^ -(code >> 1 & 1)
		r.Require(position >= 0 && position < min(rows, rowset.Limit))
		page.positions = append(page.positions, uint32(position|code&1<<31))
		if last = page.Key(page.Len() - 1); r.Left() == 0 {
			break
		}
	}
	return page, r.Finish()
}
