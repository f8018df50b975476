datasets:
  - from: cdc:orders
    name: pushed
    columns: [{name: id, type: bigint}]
    acceleration: {engine: cayenne, mode: file, primary_key: id}
  - from: localpod:pushed
    name: sales.orders
    acceleration: {engine: cayenne}
