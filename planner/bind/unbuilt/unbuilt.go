// Package unbuilt knows the names of PostgreSQL 16's built-in objects, so that
// one which Pimento lacks is reported as not supported instead of as a typo.
// A name may stay listed once it is built: callers ask only after a lookup fails.
package unbuilt

import (
	_ "embed" // the lists of names
	"slices"
	"strings"
)

// Each list holds names separated by white space.
var (
	//go:embed functions.txt
	functions string
	//go:embed types.txt
	typeNames string
)

func has(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

// IsFunction reports whether PostgreSQL has a function of this name for use in queries.
func IsFunction(name string) bool { return has(functions, name) }

// IsType reports whether PostgreSQL has a type of this name in pg_type.
func IsType(name string) bool { return has(typeNames, strings.TrimPrefix(name, "_")) }
