# One file, kept by each engine. Run `pimento serve` in this directory, then: TABLE pimento_datasets;
version: v1
kind: Spicepod
name: engines
datasets:
  - from: file:../csv/orders.csv
    name: in_arrow
    acceleration: {engine: arrow}
  - from: localpod:in_arrow
    name: in_cayenne
    acceleration: {engine: cayenne, mode: file, primary_key: id, params: {cayenne_cluster_by: city}}
  - from: localpod:in_arrow
    name: in_sqlite
    acceleration: {engine: sqlite, mode: file, indexes: {city: enabled}}
  - from: localpod:in_arrow
    name: in_duckdb
    acceleration: {engine: duckdb, mode: file}
