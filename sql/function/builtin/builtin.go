// Package builtin links in every family of built-in functions.
package builtin

import (
	_ "pimento/sql/function/builtin/timefn" // dates, times and intervals
)
