version: v1
kind: Spicepod
name: fixture
catalogs:
  - {from: cayenne, name: lake}
datasets:
  - {from: 'file:rows.csv', name: federated}
  - {from: 'file:rows.csv', name: passing, acceleration: {engine: arrow}}
  - {from: 'file:rows.csv', name: embedded, acceleration: {engine: sqlite, mode: file}}
  - from: file:rows.csv
    name: copied
    description: A copy
    acceleration:
      engine: cayenne
      mode: file
      primary_key: id
      maintained_aggregates: [{group_by: [name], aggregates: [{function: count}]}]
  - from: cdc:pushed
    name: pushed
    columns: [{name: id, type: bigint}]
    acceleration: {engine: cayenne, mode: file, primary_key: id}
views:
  - {name: declared_view, sql: SELECT max(name) FROM copied}
