{{ config(materialized='materialized_view') }}
select customer_id, count(*) as orders from {{ ref('latest') }} group by 1
