// Package builtin links in every family of built-in functions.
package builtin

import (
	_ "pimento/sql/extension/citext" // the extensions
	_ "pimento/sql/extension/hstore"
	_ "pimento/sql/extension/pgcrypto"
	_ "pimento/sql/extension/trigram"
	_ "pimento/sql/extension/uuidossp"

	_ "pimento/sql/function/builtin/aggfn"       // aggregates
	_ "pimento/sql/function/builtin/arrayfn"     // arrays
	_ "pimento/sql/function/builtin/bitfn"       // bit strings
	_ "pimento/sql/function/builtin/enumfn"      // enums
	_ "pimento/sql/function/builtin/jsonfn"      // JSON
	_ "pimento/sql/function/builtin/mathfn"      // numbers
	_ "pimento/sql/function/builtin/moneyfn"     // money
	_ "pimento/sql/function/builtin/netfn"       // network addresses
	_ "pimento/sql/function/builtin/numfmtfn"    // to_char and to_number
	_ "pimento/sql/function/builtin/partitionfn" // bucket and truncate
	_ "pimento/sql/function/builtin/patternfn"   // LIKE and regular expressions
	_ "pimento/sql/function/builtin/rangefn"     // ranges and multiranges
	_ "pimento/sql/function/builtin/searchfn"    // full text search
	_ "pimento/sql/function/builtin/sysfn"       // the session and the server
	_ "pimento/sql/function/builtin/textfn"      // character and binary strings
	_ "pimento/sql/function/builtin/timefn"      // dates, times and intervals
	_ "pimento/sql/function/builtin/windowfn"    // window functions
)
