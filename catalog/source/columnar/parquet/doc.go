// Package parquet reads and writes Parquet files.
//
// arrow-go parses footers and page headers, and writes files. Pages are decoded here, straight into
// vectors, so that dictionaries stay dictionaries and no count in a damaged file decides an allocation.
package parquet
