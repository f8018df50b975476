package spicepod

import (
	"fmt"
	"slices"
	"strings"
)

// advise names the choice that a wrong word is nearest to, or lists the valid
// ones if none is near.
func advise(word string, valid, unsupported []string) string {
	word = strings.ToLower(word)
	nearest, least := "", len(word)/3+2
	for _, name := range slices.Concat(valid, unsupported) {
		distance := editDistance(word, strings.ToLower(name))
		if strings.HasSuffix(name, "_"+word) { // a parameter without its prefix
			distance = 1
		}
		if distance < least {
			nearest, least = name, distance
		}
	}
	switch {
	case nearest == "":
		return "expected one of: " + strings.Join(valid, ", ")
	case slices.Contains(unsupported, nearest):
		return fmt.Sprintf("the nearest is %q, which is not supported", nearest)
	default:
		return fmt.Sprintf("did you mean %q?", nearest)
	}
}

// editDistance counts the insertions, deletions and substitutions between a and b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
