package index

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/zeebo/xxh3"

	"pimento/storage/cayenne/codec"
)

// Digest stands for some entries, in whatever order they were added.
type Digest struct {
	entries int
	sum     uint64
}

// Add adds a run's entries.
func (d *Digest) Add(run *Run) {
	for i, position := range run.positions {
		d.sum += xxh3.HashSeed(run.Key(i), uint64(position))
	}
	d.entries += run.Len()
}

// Digest reads the whole file, and fails unless its entries are in order and where its directory and summary say.
func (f *File) Digest() (digest Digest, _ error) {
	d, err := f.loadDirectory()
	if err != nil {
		return digest, err
	}
	var w window
	var lastKey []byte
	var lastPosition uint32
	isSound := len(d.pages) > 0 && bytes.Equal(d.firstKeys.Key(0), f.First)
	for number := range d.pages {
		page, err := f.loadPage(d, number, false, &w)
		if err != nil {
			return digest, err
		}
		isSound = isSound && bytes.Equal(page.Key(0), d.firstKeys.Key(number))
		for i, flagged := range page.positions {
			key, position := page.Key(i), flagged&^hasNull
			isSound = isSound && cmp.Or(bytes.Compare(lastKey, key), cmp.Compare(lastPosition, position)) < 0
			lastKey, lastPosition = key, position
		}
		digest.Add(page)
	}
	if !isSound || !bytes.Equal(lastKey, f.Last) {
		return digest, codec.ReadError(f.Object, fmt.Errorf("%w: its keys are out of order, or not those that were committed", codec.ErrMalformed))
	}
	return digest, nil
}
