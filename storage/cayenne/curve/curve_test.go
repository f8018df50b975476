package curve

import (
	"math/rand/v2"
	"testing"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// On a full grid, each step of a Hilbert curve goes to a neighbouring cell.
func TestStepsAreToNeighbours(t *testing.T) {
	const sideBits = 3
	for dimensions := 1; dimensions <= 4; dimensions++ {
		var columnTypes []*types.Type
		var columns []*vector.Vector
		cells := rand.New(rand.NewPCG(1, 1)).Perm(1 << (sideBits * dimensions))
		for axis := range dimensions {
			column := vector.New(vector.Int64)
			for _, cell := range cells {
				vector.Push(column, int64(cell>>(sideBits*axis)%(1<<sideBits)))
			}
			columnTypes, columns = append(columnTypes, types.Int8), append(columns, column)
		}
		order := Order(columnTypes, columns)
		for i := 1; i < len(cells); i++ {
			var distance int64
			for _, column := range columns {
				step := vector.Values[int64](column)[order[i]] - vector.Values[int64](column)[order[i-1]]
				distance += max(step, -step)
			}
			if distance != 1 {
				t.Fatalf("in %d dimensions, step %d has length %d", dimensions, i, distance)
			}
		}
	}
}
