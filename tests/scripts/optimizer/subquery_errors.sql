-- A subquery that becomes a join raises no error for rows that it would not have read.
CREATE TABLE wanted (k int);
INSERT INTO wanted VALUES (1), (2), (9), (NULL);
CREATE TABLE pairs (k int, divisor int, word text);
INSERT INTO pairs VALUES (1, 5, '10'), (2, 2, '20'), (3, 0, 'none');
CREATE TABLE twice (k int, v int);
INSERT INTO twice VALUES (1, 100), (3, 300), (3, 301);

SELECT k, (SELECT word::int FROM pairs p WHERE p.k + 0 = w.k) FROM wanted w ORDER BY 1;
SELECT k, (SELECT 10 / divisor + w.k FROM pairs p WHERE p.k = w.k) FROM wanted w ORDER BY 1;
SELECT k, (SELECT sum(10 / divisor) FROM pairs p WHERE p.k = w.k) FROM wanted w ORDER BY 1;
SELECT k FROM wanted w WHERE k * 10 IN (SELECT word::int FROM pairs p WHERE p.k = w.k) ORDER BY 1;
SELECT * FROM wanted w LEFT JOIN LATERAL (SELECT word::int FROM pairs p WHERE p.k = w.k) l ON true ORDER BY 1;
SELECT k, (SELECT sum((SELECT v FROM twice t WHERE t.k = p.k)) FROM pairs p WHERE p.k = w.k) FROM wanted w ORDER BY 1;
SELECT k, CASE WHEN k <> 3 THEN (SELECT v FROM twice t WHERE t.k = p.k) END FROM pairs p ORDER BY 1;
SELECT count(*) FROM (SELECT (SELECT v FROM twice t WHERE t.k = p.k), EXISTS (SELECT FROM twice t WHERE t.k = p.k) FROM pairs p) s;

-- It still raises those of the rows that it does read.
SELECT (SELECT v FROM twice t WHERE t.k = p.k) FROM pairs p;
SELECT (SELECT 1 / divisor FROM pairs p WHERE p.k = t.k) FROM twice t;

-- A value that does not come from the row is still NULL if there is no row.
SELECT k, (SELECT 7 FROM pairs p WHERE p.k = w.k), (SELECT w.k FROM pairs p WHERE p.k = w.k),
  (SELECT coalesce(word, '') FROM pairs p WHERE p.k = w.k) FROM wanted w ORDER BY 1;
