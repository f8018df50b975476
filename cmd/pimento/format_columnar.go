package main

import (
	_ "pimento/catalog/source/columnar/parquet"    // registers the format
	_ "pimento/catalog/source/columnar/vortexfile" // registers the format
)
