CREATE TABLE staff (id int PRIMARY KEY, team text, pay int, bonus numeric, hired date);
INSERT INTO staff VALUES (1, 'red', 50, 1.5, '2020-01-01'), (2, 'red', 50, NULL, '2020-02-01'), (3, 'red', 70, 2.25, '2021-01-01'),
  (4, 'blue', 40, 1, '2019-05-05'), (5, 'blue', NULL, 3, '2019-05-05'), (6, NULL, 90, 0.001, NULL), (7, NULL, 10, 7, '2022-02-02'),
  (8, 'a team with a long name', 60, 2, '2018-01-01'), (9, 'a team with a long name', 65, 2.0, '2018-01-02');

SELECT id, row_number() OVER (w ORDER BY pay, id), rank() OVER o, dense_rank() OVER o, percent_rank() OVER o, cume_dist() OVER o
FROM staff WINDOW w AS (PARTITION BY team), o AS (w ORDER BY pay) ORDER BY id;
SELECT id, ntile(4) OVER w, ntile(20) OVER w, ntile(NULL) OVER w, ntile(CASE WHEN id > 2 THEN 3 END) OVER w FROM staff WINDOW w AS (ORDER BY id);
SELECT id, lag(team) OVER w, lead(pay, 2) OVER w, lag(pay, -1, 0.5) OVER w, lead(bonus, id % 3, id) OVER w, lag(id, nullif(id, 4), -1) OVER w,
  lead(team, 2147483647, 'none') OVER w
FROM staff WINDOW w AS (ORDER BY id);
SELECT id, first_value(pay) OVER w, last_value(hired) OVER w, nth_value(bonus, 2) OVER w, nth_value(id, NULL) OVER w
FROM staff WINDOW w AS (PARTITION BY team ORDER BY id) ORDER BY id;
SELECT id, count(*) OVER (), count(pay) OVER w, sum(bonus) OVER w, avg(pay) OVER w, max(team) OVER w, string_agg(id::text, '-') OVER w,
  stddev(pay) OVER w, sum(100 / (id - 3)) FILTER (WHERE id <> 3) OVER w, corr(pay, id) OVER w, any_value(hired) OVER w
FROM staff WINDOW w AS (ORDER BY id);

-- Without ORDER BY, rows come in the order of the first window.
SELECT id, rank() OVER (ORDER BY id DESC), count(*) OVER (PARTITION BY team) FROM staff;
SELECT g, row_number() OVER () FROM generate_series(5, 1, -1) g;
SELECT row_number() OVER (), count(*) OVER (), rank() OVER (PARTITION BY 1 ORDER BY 2);
SELECT rank() OVER (ORDER BY id), sum(id) OVER () FROM staff WHERE id < 0;

-- Windows see groups, and DISTINCT, ORDER BY and LIMIT see windows.
SELECT team, sum(pay), sum(sum(pay)) OVER (ORDER BY team), rank() OVER (ORDER BY max(pay) DESC) FROM staff GROUP BY team HAVING count(*) > 1 ORDER BY 1;
SELECT sum(count(*)) OVER () FROM staff;
SELECT DISTINCT team, count(*) OVER (PARTITION BY team) FROM staff ORDER BY count(*) OVER (PARTITION BY team), 1;
SELECT id FROM staff ORDER BY rank() OVER (ORDER BY pay DESC NULLS LAST), id LIMIT 3;
SELECT generate_series(1, 2) AS g, count(*) OVER () FROM staff WHERE id < 3 ORDER BY 1;
SELECT count(*) OVER (PARTITION BY generate_series(1, 2)) FROM staff WHERE id < 4;

-- Only a condition on the partition may be tested first.
SELECT * FROM (SELECT id, team, sum(pay) OVER (PARTITION BY team), row_number() OVER (ORDER BY id) FROM staff) s WHERE team = 'blue' ORDER BY id;
SELECT * FROM (SELECT id, team, sum(pay) OVER (PARTITION BY team) FROM staff) s WHERE team = 'red' AND id > 1 ORDER BY id;
SELECT s.* FROM (SELECT id, count(*) OVER (PARTITION BY team) FROM staff) s JOIN (VALUES (1), (4)) v(id) USING (id) ORDER BY id;
SELECT * FROM (SELECT id, team, rank() OVER (PARTITION BY team ORDER BY pay DESC) AS place FROM staff) s WHERE place = 1 ORDER BY id;

-- Correlated subqueries.
SELECT id, (SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY id) AS n FROM staff i WHERE i.team = o.team) s) FROM staff o ORDER BY id;
SELECT id, (SELECT max(n) FROM (SELECT count(*) OVER () AS n FROM staff i WHERE i.pay < o.pay) s) FROM staff o ORDER BY id;
SELECT id FROM staff o WHERE id IN (SELECT rank() OVER (ORDER BY id) FROM staff i WHERE i.team = o.team) ORDER BY id;
SELECT o.id, l.* FROM staff o, LATERAL (SELECT i.id, sum(i.id) OVER (ORDER BY i.id ROWS o.id - 1 PRECEDING) FROM staff i WHERE i.team = o.team) l
WHERE o.id < 4 ORDER BY 1, 2;
SELECT (SELECT lag(o.id, 0) OVER (PARTITION BY o.team)) FROM staff o ORDER BY 1 LIMIT 2;

\set VERBOSITY default
SELECT ntile(0) OVER ();
SELECT nth_value(1, 0) OVER ();
SELECT rank();
SELECT rank(1) OVER ();
SELECT abs(1) OVER ();
SELECT count() OVER ();
SELECT count(DISTINCT id) OVER () FROM staff;
SELECT sum(id ORDER BY id) OVER () FROM staff;
SELECT rank() FILTER (WHERE true) OVER ();
SELECT sum(rank() OVER ()) FROM staff;
SELECT sum(rank() OVER ()) OVER ();
SELECT sum(generate_series(1, 2)) OVER ();
SELECT 1 WHERE rank() OVER () = 1;
SELECT 1 HAVING rank() OVER () = 1;
SELECT rank() OVER () GROUP BY 1;
SELECT 1 LIMIT rank() OVER ();
SELECT rank() OVER (ORDER BY rank() OVER ());
SELECT rank() OVER (ORDER BY pay) FROM staff GROUP BY team;
SELECT rank() OVER () FROM staff FOR UPDATE;
UPDATE staff SET pay = rank() OVER ();
DELETE FROM staff RETURNING rank() OVER ();
SELECT rank() OVER w;
SELECT rank() OVER (w);
SELECT 1 WINDOW w AS (), w AS ();
SELECT 1 WINDOW w AS (v), v AS ();
SELECT rank() OVER (w PARTITION BY 1) WINDOW w AS ();
SELECT rank() OVER (w ORDER BY 1) WINDOW w AS (ORDER BY 1);
SELECT rank() OVER (w) WINDOW w AS (ROWS CURRENT ROW);
