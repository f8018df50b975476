{{ config(materialized='view') }}
select id, customer_id, quantity, total, placed from {{ source('shop', 'orders') }} where placed is not null
