{{ config(materialized='table') }}
select id, state, dbt_valid_to is null as is_current from {{ ref('customers_snapshot') }}
