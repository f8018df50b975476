package cache

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/zstd"

	"pimento/sql/vector"
	"pimento/sql/vector/arrowvec"
)

// packed is a result's batches, each an Arrow stream compressed with zstd.
type packed struct{ frames [][]byte }

// Their options are constant and valid, so neither can fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
)

// add returns the bytes that the batch takes.
func (p *packed) add(batch *vector.Batch) (int64, error) {
	encoded, err := arrowvec.Marshal(batch)
	if err != nil {
		return 0, err
	}
	frame := bytes.Clone(encoder().EncodeAll(encoded, nil))
	p.frames = append(p.frames, frame)
	return int64(cap(frame)), nil
}

func (p *packed) size() (size int64) {
	for _, frame := range p.frames {
		size += int64(cap(frame))
	}
	return size
}

func (p *packed) unpack() (*Result, error) {
	result := &Result{}
	for _, frame := range p.frames {
		encoded, err := decoder().DecodeAll(frame, nil)
		if err != nil {
			return nil, err
		}
		batch, err := arrowvec.Unmarshal(bytes.NewReader(encoded))
		if err != nil {
			return nil, err
		}
		result.Batches, result.bytes = append(result.Batches, batch), result.bytes+batchSize(batch)
	}
	return result, nil
}
