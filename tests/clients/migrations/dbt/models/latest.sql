{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }}
select * from {{ ref('placed') }}
{% if is_incremental() %} where placed > (select max(placed) from {{ this }}) {% endif %}
