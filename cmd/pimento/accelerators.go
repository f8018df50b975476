package main

import (
	_ "pimento/catalog/source/embedded/duckdb" // registers the engine
	_ "pimento/catalog/source/embedded/sqlite" // registers the engine
)
