# Run `pimento serve` in this directory, then: SELECT * FROM revenue;
version: v1
kind: Spicepod
name: csv
datasets:
  - from: file:orders.csv
    name: orders
    acceleration:
      params:
        file_watcher: enabled
views:
  - name: revenue
    sql: SELECT city, sum(total) AS total FROM orders GROUP BY city
