package tpc

import (
	"fmt"
	"regexp"
	"strings"
)

var ending = regexp.MustCompile(`(?i)(\bLIMIT\s+\d+(\s+OFFSET\s+\d+)?)?\s*;?\s*$`)

// WithoutTies adds every column to a query's final ORDER BY. Many queries leave the order of ties open, and so which of them a LIMIT keeps.
func WithoutTies(sql string, columns int) string {
	end := ending.FindStringIndex(sql)[0]
	head, tail := sql[:end], sql[end:]
	if !strings.Contains(strings.ToUpper(head), "ORDER BY") {
		head += " ORDER BY 1"
	}
	for column := range columns {
		head += fmt.Sprint(", ", column+1)
	}
	return head + " " + tail
}
