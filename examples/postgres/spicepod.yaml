# Run shop.sql on a PostgreSQL server. Then, in this directory:
#   SHOP_URL='postgres://user:password@localhost/shop?sslmode=disable' pimento serve
version: v1
kind: Spicepod
name: postgres
datasets:
  # Each query reads this at the source.
  - from: postgres:customers
    name: customers
    params:
      pg_connection_string: ${env:SHOP_URL}
  # Queries read a copy of this, and writes go to the source.
  - from: postgres:orders
    name: orders
    access: read_write
    params:
      pg_connection_string: ${env:SHOP_URL}
    acceleration:
      engine: cayenne
      mode: file
      refresh_check_interval: 1m
      indexes:
        customer: enabled
views:
  - name: spending
    sql: SELECT name, sum(total) AS total FROM orders JOIN customers ON customers.id = customer GROUP BY name
