package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"pimento/sql/pgerror"
)

// maxZstdWindow bounds the memory that a zstd frame may ask for. It is the zstd program's own limit.
const maxZstdWindow = 128 << 20

// File is an object that a Format reads.
type File struct {
	Object
	Store Store
}

// Open reads the file from its start, and undoes gzip or zstd, which it knows by their first bytes.
func (f *File) Open(ctx context.Context) (io.ReadCloser, error) {
	raw, err := f.Store.Open(ctx, f.Object)
	if err != nil {
		return nil, err
	}
	return Decompress(raw)
}

// IsCompressed reports whether a file's name ends as those of gzip and zstd do.
func IsCompressed(name string) bool {
	_, isCompressed := extensionOf(name)
	return isCompressed
}

// Decompress undoes gzip or zstd, if a stream begins as they do. It takes over closing raw.
func Decompress(raw io.ReadCloser) (io.ReadCloser, error) {
	buffered := bufio.NewReader(raw)
	magic, err := buffered.Peek(4)
	if err != nil && err != io.EOF {
		return nil, errors.Join(err, raw.Close())
	}
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		inflated, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, errors.Join(err, raw.Close())
		}
		return stream{inflated, raw.Close}, nil
	// pzstd starts with a skippable frame, whose number has 16 values.
	case bytes.Equal(magic, []byte("\x28\xb5\x2f\xfd")), len(magic) == 4 && magic[0]&0xf0 == 0x50 && string(magic[1:]) == "\x2a\x4d\x18":
		inflated, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, errors.Join(err, raw.Close())
		}
		return stream{inflated, func() error { inflated.Close(); return raw.Close() }}, nil
	}
	return stream{buffered, raw.Close}, nil
}

type stream struct {
	io.Reader
	close func() error
}

func (s stream) Close() error { return s.close() }

// OpenRanges opens the file for reads at any offset, which a compressed file does not allow.
func (f *File) OpenRanges(ctx context.Context) (Ranges, error) {
	if _, isCompressed := extensionOf(f.Name); isCompressed {
		return nil, pgerror.Unsupported("a file of a columnar format that is compressed as a whole")
	}
	return f.Store.OpenRanges(ctx, f.Object)
}

// extensionOf returns, in lower case, the extension that tells a file's format.
func extensionOf(name string) (extension string, isCompressed bool) {
	name = strings.ToLower(name)
	switch extension = path.Ext(name); extension {
	case ".gz", ".gzip", ".zst", ".zstd":
		return path.Ext(strings.TrimSuffix(name, extension)), true
	}
	return extension, false
}

// FormatOf returns the name of the format that a file's extension stands for, or "".
func FormatOf(name string) string {
	extension, _ := extensionOf(name)
	return formatOfExtension[extension]
}
