package vortex

import (
	"slices"

	"pimento/storage/vortex/internal/wire"
)

// Bytes returns the size of the segments that hold the column's values, without I/O.
// In a file that stores whole structs, its fields share them.
func (c *Column) Bytes() (bytes int64) {
	for _, chunk := range appendChunks(nil, c.source) {
		bytes += int64(c.file.footer.Segments[chunk.segment].Length)
	}
	return bytes
}

// Encodings returns the IDs of the encodings in the column's segments, each
// once, and outer ones first. It reads the segments, past the cache.
func (c *Column) Encodings() (ids []string, err error) {
	defer catch(&err)
	add := func(id string) {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, chunk := range appendChunks(nil, c.source) {
		if chunk.codes != nil {
			add(wire.DictLayout)
		}
		root, _ := c.file.readNode(chunk.segment)
		for queue := []*wire.Node{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Children...) {
			add(queue[0].Encoding)
		}
	}
	return ids, nil
}

// appendChunks adds the chunks below a source, with the dictionaries that they share.
func appendChunks(list []*chunk, s source) []*chunk {
	var parts []source
	switch s := s.(type) {
	case projection:
		if list = append(list, s.chunk); s.chunk.codes != nil && !slices.Contains(list, s.chunk.codes.entries) {
			list = append(list, s.chunk.codes.entries)
		}
	case *chunked:
		parts = s.parts
	case *structure:
		parts = append(slices.Clip(s.fields), s.present)
	}
	for _, part := range parts {
		list = appendChunks(list, part)
	}
	return list
}
