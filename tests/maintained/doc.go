// Package maintained checks that maintained aggregates give the answers of the
// rows, under random changes, concurrent writers and crashes. See ../README.md.
package maintained
