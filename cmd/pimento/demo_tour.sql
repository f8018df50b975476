-- Clustering: orders are stored by date, so a week's are in few zones. See "Zones: … skipped".
EXPLAIN ANALYZE SELECT count(*), sum(total) FROM orders WHERE placed BETWEEN '2025-03-01' AND '2025-03-07';

-- An index lookup: one row of a million, by its key. See "Index Scan".
EXPLAIN ANALYZE SELECT * FROM orders WHERE id = 424242;

-- MERGE: update 500 orders and add 500, in one statement.
MERGE INTO orders o USING order_updates u ON o.id = u.id
  WHEN MATCHED THEN UPDATE SET status = u.status
  WHEN NOT MATCHED THEN INSERT VALUES (u.id, u.customer, u.placed, u.status, u.total);

-- A cache hit: the same join twice, and then how each was answered.
SELECT city, sum(total) FROM orders JOIN customers c ON c.id = customer GROUP BY city ORDER BY city;
SELECT city, sum(total) FROM orders JOIN customers c ON c.id = customer GROUP BY city ORDER BY city;
SELECT labels->>'results_cache_status' AS cache, execution_duration_ms AS ms
  FROM runtime.task_history WHERE input LIKE 'SELECT city%' ORDER BY start_time;
