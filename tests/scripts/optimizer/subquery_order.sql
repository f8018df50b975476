-- Rewrites keep the order of a sorted subquery.
CREATE TABLE items AS SELECT i AS id, i % 3 AS k, i * 7919 % 1009 AS rank FROM generate_series(1, 1000) i;

SELECT k, (SELECT string_agg(id::text, ',') FROM (SELECT id FROM items i WHERE i.k = o.k AND id < 20 ORDER BY rank) s)
FROM generate_series(0, 3) o(k) ORDER BY 1;
SELECT id, (SELECT count(*) FROM items i WHERE i.id = s.rank), (SELECT k FROM items i WHERE i.id = s.rank)
FROM (SELECT * FROM items ORDER BY rank DESC LIMIT 5) s;
SELECT id, random() * 0 + (SELECT count(*) FROM items i WHERE i.id = o.rank) FROM items o WHERE id < 6 ORDER BY rank DESC;
SELECT id, (SELECT count(*) FROM items i WHERE i.id = o.rank) FROM items o WHERE id < 6 ORDER BY rank DESC;
