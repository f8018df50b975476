snapshots:
  - name: customers_snapshot
    relation: source('shop', 'customers')
    config: {unique_key: id, strategy: check, check_cols: [email, state]}
