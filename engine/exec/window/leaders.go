package window

import (
	"encoding/binary"
	"math"

	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/rowsort"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Leaders spares a sort the rows that cannot be among the first wanted of their
// partition, or peers of those. It returns the others, or rows itself if it would keep most.
//
// It looks only at a word that the first key after the partition's starts with.
// A heap for each partition holds the least words, and so ends with the last one to keep on top.
func (s *Spec) Leaders(rows *vector.Batch, partitionKeys, wanted int) (*vector.Batch, error) {
	var keys, part vector.Batch
	var keyTypes []*types.Type
	for _, key := range s.Keys[:partitionKeys] {
		keys.Columns, keyTypes = append(keys.Columns, rows.Columns[key.Column]), append(keyTypes, key.Type)
	}
	var partitions *hashtable.Groups
	if partitionKeys > 0 {
		partitions = hashtable.NewGroups(keyTypes)
	}
	words, partitionOf := leadingWords(s.Keys[partitionKeys], rows), make([]uint32, rows.Rows)
	var heaps []uint64
	for from := 0; from < rows.Rows; from += vector.BatchRows {
		to, count := min(from+vector.BatchRows, rows.Rows), 1
		if partitions != nil {
			part.Slice(&keys, from, to)
			numbers, _ := partitions.Add(&part)
			copy(partitionOf[from:to], numbers)
			count = partitions.Len()
		}
		if err := s.cancelled(); err != nil || count*wanted > rows.Rows/2 {
			return rows, err
		}
		for len(heaps) < count*wanted {
			heaps = append(heaps, math.MaxUint64)
		}
		for row := from; row < to; row++ {
			if heap := heaps[int(partitionOf[row])*wanted:][:wanted]; words[row] < heap[0] {
				replaceTop(heap, words[row])
			}
		}
	}
	var leaders []uint32
	for row, word := range words {
		if word <= heaps[int(partitionOf[row])*wanted] {
			leaders = append(leaders, uint32(row))
		}
	}
	if len(leaders) > rows.Rows/2 {
		return rows, nil
	}
	var kept vector.Batch
	kept.Gather(rows, leaders)
	return &kept, nil
}

// leadingWords returns a word for each row, which is no greater than that of any row that the key puts later.
func leadingWords(key rowsort.Key, rows *vector.Batch) []uint64 {
	words, column := make([]uint64, rows.Rows), rows.Columns[key.Column]
	if !rowsort.Ranks(words, column, 0) {
		var bytes []byte
		for row := range words {
			bytes = append(rowsort.AppendKey(bytes[:0], []rowsort.Key{key}, rows, row), make([]byte, 8)...)
			words[row] = binary.BigEndian.Uint64(bytes)
		}
		return words
	}
	for row := range words {
		switch null := column.IsNull(row); {
		case null && key.NullsFirst:
			words[row] = 0
		case null:
			words[row] = math.MaxUint64
		case key.Descending:
			words[row] = ^words[row]
		}
	}
	return words
}

func replaceTop(heap []uint64, word uint64) {
	i := 0
	for child := 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= word {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = word
}
