//go:build integration

package engine

import "testing"

// TestLimitsOfLargeValues takes a few gigabytes of memory.
func TestLimitsOfLargeValues(t *testing.T) {
	testLimits(t, map[string]sizeLimit{
		"text":     {1<<30 - 5, "54000", formatted("SELECT octet_length(repeat('x', %d))")},
		"jsonb":    {255, "54000", formatted("SELECT jsonb_typeof(to_jsonb(repeat(repeat('x', 1 << 20), %d)))")},
		"elements": {1<<27 - 1, "54000", formatted("SELECT cardinality(array_fill(true, ARRAY[%d]))")},
	})
}
