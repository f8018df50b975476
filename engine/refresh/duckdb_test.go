//go:build integration

package refresh

import _ "pimento/catalog/source/embedded/duckdb"

func init() { embeddedEngines["duckdb"] = "duckdb" }
