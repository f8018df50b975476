sources:
  - name: shop
    tables: [{name: orders}, {name: customers}]
models:
  - name: placed
    description: Orders that have a time
    columns:
      - name: id
        description: The order's number
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: "source('shop', 'customers')", field: id}
  - name: latest
    columns:
      - name: id
        data_tests: [unique]
      - name: quantity
        data_tests:
          - accepted_values:
              arguments: {values: [1, 2, 3, 4, 5, 9]}
