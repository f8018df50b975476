package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

var errPageSize = errors.New("a page does not have the size that its header gives")

// boundedCodec decodes into a buffer of the size in the page's header. arrow-go's own codecs allocate whatever the data asks for.
type boundedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

func (c boundedCodec) DecodeWithError(dst, src []byte) ([]byte, error) {
	if len(dst) == 0 {
		return dst, nil
	}
	return c.decode(slices.Clip(dst), src)
}

func init() {
	// Hadoop's LZ4 is only read, so any codec can stand behind it.
	if raw, err := compress.GetCodec(compress.Codecs.Lz4Raw); err == nil {
		compress.RegisterCodec(compress.Codecs.Lz4, boundedCodec{raw, decodeHadoopLZ4})
	}
	for id, decode := range map[compress.Compression]func(dst, src []byte) ([]byte, error){
		compress.Codecs.Snappy: decodeSnappy, compress.Codecs.Zstd: decodeZstd, compress.Codecs.Gzip: nil, compress.Codecs.Brotli: nil,
	} {
		codec, err := compress.GetCodec(id)
		if err != nil {
			panic(err)
		} else if decode == nil {
			decode = streamed(codec.(compress.StreamingCodec))
		}
		compress.RegisterCodec(id, boundedCodec{codec, decode})
	}
}

func decodeSnappy(dst, src []byte) ([]byte, error) {
	if n, err := snappy.DecodedLen(src); err != nil || n != len(dst) {
		return nil, errPageSize
	}
	return snappy.Decode(dst, src)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

func decodeZstd(dst, src []byte) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(src, dst[:0])
}

func streamed(codec compress.StreamingCodec) func(dst, src []byte) ([]byte, error) {
	return func(dst, src []byte) ([]byte, error) {
		r := codec.NewReader(bytes.NewReader(src))
		_, err := io.ReadFull(r, dst)
		if err == nil { // the checksum is at the end
			if _, err = io.ReadFull(r, make([]byte, 1)); err == nil {
				err = errPageSize
			} else if err == io.EOF {
				err = nil
			}
		}
		return dst, errors.Join(err, r.Close())
	}
}

// decodeHadoopLZ4 reads blocks that follow their two sizes, or else the one bare block that some writers give under this name.
func decodeHadoopLZ4(dst, src []byte) ([]byte, error) {
	done, rest := 0, src
	for len(rest) >= 8 {
		size, packed := int(binary.BigEndian.Uint32(rest)), int(binary.BigEndian.Uint32(rest[4:]))
		if packed > len(rest)-8 {
			break
		} else if n, err := lz4.UncompressBlock(rest[8:8+packed], dst[done:]); err != nil || n != size {
			break
		}
		done, rest = done+size, rest[8+packed:]
	}
	if len(rest) == 0 {
		return dst[:done], nil
	}
	n, err := lz4.UncompressBlock(src, dst)
	return dst[:n], err
}
