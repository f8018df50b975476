package main

// Each of these registers a connector, a file format, an engine for copies or the metastore, or an object store.
import (
	_ "pimento/catalog/source/bigquery"
	_ "pimento/catalog/source/cdc"
	_ "pimento/catalog/source/columnar/parquet"
	_ "pimento/catalog/source/columnar/vortexfile"
	_ "pimento/catalog/source/dynamodb"
	_ "pimento/catalog/source/embedded/duckdb"
	_ "pimento/catalog/source/embedded/sqlite"
	_ "pimento/catalog/source/files/text" // the file connector, with CSV and JSON
	_ "pimento/catalog/source/iceberg"
	_ "pimento/catalog/source/kafka" // and debezium
	_ "pimento/catalog/source/mongodb"
	_ "pimento/catalog/source/mysql"
	_ "pimento/catalog/source/postgres"
	_ "pimento/catalog/source/s3"
	_ "pimento/catalog/source/web" // http and https
	_ "pimento/storage/metastore/turso"
	_ "pimento/storage/objstore/s3store" // Cayenne's files on S3
)
