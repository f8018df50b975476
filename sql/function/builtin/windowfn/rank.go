// Package windowfn declares the window functions. The executor finds each
// row's partition, peers and frame, so a function only does arithmetic on them.
package windowfn

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func declare(name string, result *types.Type, window function.Window, args ...*types.Type) {
	function.Register(&function.Def{Name: name, Args: args, Result: result, Strict: len(args) > 0, Window: &window})
}

func init() {
	declare("row_number", types.Int8, function.Window{Kernel: rowNumber, Streams: true, CountsRows: true})
	declare("rank", types.Int8, function.Window{Kernel: rank, Streams: true, CountsRows: true})
	declare("dense_rank", types.Int8, function.Window{Kernel: denseRank, Streams: true})
	declare("percent_rank", types.Float8, function.Window{Kernel: percentRank})
	declare("cume_dist", types.Float8, function.Window{Kernel: cumulativeDistribution})
	declare("ntile", types.Int4, function.Window{Kernel: ntile, TakesCount: true}, types.Int4)
}

func rowNumber(c *function.Call, rows *function.WindowRows) error {
	out := vector.Alloc[int64](c.Out, vector.Int64, c.Rows)
	for i, partition := range rows.Partitions {
		out[i] = int64(rows.First + i - partition.From + 1)
	}
	return nil
}

func rank(c *function.Call, rows *function.WindowRows) error {
	out := vector.Alloc[int64](c.Out, vector.Int64, c.Rows)
	for i, partition := range rows.Partitions {
		out[i] = int64(rows.Peers[i].From - partition.From + 1)
	}
	return nil
}

func denseRank(c *function.Call, rows *function.WindowRows) error {
	out := vector.Alloc[int64](c.Out, vector.Int64, c.Rows)
	for i, before := range rows.PeerGroups {
		out[i] = int64(before + 1)
	}
	return nil
}

func percentRank(c *function.Call, rows *function.WindowRows) error {
	out := vector.Alloc[float64](c.Out, vector.Float64, c.Rows)
	for i, partition := range rows.Partitions {
		out[i] = float64(rows.Peers[i].From-partition.From) / float64(max(partition.Len()-1, 1))
	}
	return nil
}

func cumulativeDistribution(c *function.Call, rows *function.WindowRows) error {
	out := vector.Alloc[float64](c.Out, vector.Float64, c.Rows)
	for i, partition := range rows.Partitions {
		out[i] = float64(rows.Peers[i].To-partition.From) / float64(partition.Len())
	}
	return nil
}

// ntile takes its count from the partition's first row that has one, and starts dealing there.
func ntile(c *function.Call, rows *function.WindowRows) error {
	out, counts := vector.Alloc[int32](c.Out, vector.Int32, c.Rows), vector.Values[int32](c.Args[0])
	start := 0
	for i, partition := range rows.Partitions {
		row := rows.First + i
		for start = max(start, partition.From); start <= row && c.Args[0].IsNull(start); {
			start++
		}
		if start > row {
			c.Out.SetNull(i)
			continue
		}
		buckets := int(counts[start])
		if buckets <= 0 {
			return pgerror.New(pgerror.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
		}
		// The first buckets have one row more than the rest.
		size, larger, place := partition.Len()/buckets, partition.Len()%buckets, row-start
		if place < larger*(size+1) {
			out[i] = int32(place/(size+1) + 1)
		} else {
			out[i] = int32((place-larger)/size + 1)
		}
	}
	return nil
}
