package spicepod

import (
	"fmt"
	"slices"
	"strings"

	"pimento/sql/pgerror"
)

// advise names the choice that a wrong word is nearest to, or lists the valid
// ones if none is near.
func advise(word string, valid, unsupported []string) string {
	word = strings.ToLower(word)
	nearest, least := "", len(word)/3+2
	for _, name := range slices.Concat(valid, unsupported) {
		distance := pgerror.EditDistance(word, strings.ToLower(name))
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
