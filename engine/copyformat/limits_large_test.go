//go:build integration

package copyformat

import (
	"io"
	"strings"
	"testing"

	"pimento/sql/pgerror"
)

func TestRowsAreBounded(t *testing.T) {
	long := strings.Repeat("x", maxRecordBytes)
	for _, length := range []int{maxRecordBytes, maxRecordBytes + 1} {
		var block Block
		input := io.MultiReader(strings.NewReader(long[:length-1]), strings.NewReader("\n"))
		if NewSplitter(input, mustOptions(t, "FORMAT text"), 1).Next(&block); pgerror.Is(block.err, pgerror.ProgramLimitExceeded) != (length > maxRecordBytes) {
			t.Errorf("%d bytes: got %v", length, block.err)
		}
	}
}
