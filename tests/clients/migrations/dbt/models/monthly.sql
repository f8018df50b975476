{{ config(materialized='table', unlogged=true) }}
select date_trunc('month', placed) as month, sum(total) as revenue from {{ ref('placed') }} group by 1
