CREATE TABLE d (id int, name text);
CREATE TABLE e (id int, dept int, pay int);
INSERT INTO d VALUES (1, 'one'), (2, 'two'), (3, 'three'), (NULL, 'none');
INSERT INTO e VALUES (1, 1, 10), (2, 1, 30), (3, 2, NULL), (4, 2, 20), (5, NULL, 50), (6, 1, 30);
SELECT name, (SELECT count(*) FROM e WHERE dept = d.id), (SELECT coalesce(sum(pay), -1) FROM e WHERE dept = d.id), (SELECT count(*) FROM e WHERE dept = d.id GROUP BY dept), (SELECT count(*) FROM e WHERE dept = d.id HAVING count(*) < 3) FROM d ORDER BY id;
SELECT id FROM e WHERE pay = (SELECT max(pay) FROM e i WHERE i.dept = e.dept) ORDER BY id;
SELECT name FROM d WHERE (SELECT count(*) FROM e WHERE dept = d.id) = 0 ORDER BY name;
SELECT name, (SELECT e.id FROM e WHERE dept >= d.id ORDER BY pay DESC, e.id LIMIT 1), (SELECT name), (SELECT 1 WHERE d.id > 1), (SELECT DISTINCT dept FROM e WHERE dept = d.id) FROM d ORDER BY id;
SELECT name, (SELECT pay FROM e WHERE dept = d.id) FROM d;
SELECT name, CASE WHEN id > 2 THEN (SELECT pay FROM e WHERE dept = d.id) END FROM d ORDER BY id;
SELECT (SELECT pay FROM e) FROM d WHERE false;
SELECT (SELECT pay FROM e WHERE false), (SELECT (SELECT (SELECT 1)));
-- References that skip levels, and that pass through FROM.
SELECT name FROM d WHERE EXISTS (SELECT FROM e WHERE dept = d.id AND EXISTS (SELECT FROM e i WHERE i.pay > e.pay AND i.dept = d.id)) ORDER BY name;
SELECT name, (SELECT (SELECT (SELECT d.id + e.id)) FROM e WHERE e.id = 1) FROM d ORDER BY id;
SELECT name, (SELECT sum(pay) FROM (SELECT DISTINCT pay FROM e WHERE dept = d.id) s) FROM d ORDER BY id;
SELECT name, (SELECT count(i.id) FROM e LEFT JOIN e i ON i.id = e.id AND i.dept = d.id) FROM d ORDER BY id;
SELECT name, (SELECT sum(n) FROM (SELECT d.id AS n UNION ALL SELECT pay FROM e WHERE dept = d.id EXCEPT SELECT 10) u) FROM d ORDER BY id;
SELECT name, (SELECT max(x) FROM (VALUES (d.id), (2)) v(x)), (SELECT e.id FROM e ORDER BY e.id LIMIT 1 OFFSET d.id) FROM d ORDER BY id;
SELECT name, (SELECT d.id FROM e GROUP BY d.id), (SELECT sum(pay * d.id) FROM e), (SELECT count(*) FILTER (WHERE dept = d.id) FROM e) FROM d ORDER BY id;
SELECT name FROM d ORDER BY (SELECT min(pay) FROM e WHERE dept = d.id) DESC, name;
SELECT DISTINCT (SELECT name FROM d WHERE d.id = dept) FROM e ORDER BY (SELECT name FROM d WHERE d.id = dept);
SELECT dept FROM e GROUP BY dept HAVING sum(pay) > (SELECT avg(pay) FROM e i WHERE i.dept <> e.dept) ORDER BY dept;
-- An aggregate of outer columns alone belongs to the outer query.
SELECT (SELECT max(pay)) FROM e;
SELECT (SELECT count(e.id) FROM d WHERE d.id = 1) FROM e;
SELECT dept, (SELECT name FROM d WHERE d.id = count(pay)) FROM e GROUP BY dept ORDER BY dept;
SELECT dept FROM e GROUP BY dept HAVING EXISTS (SELECT FROM d WHERE d.id * 20 = sum(e.pay)) ORDER BY dept;
SELECT (SELECT sum(d.id + max(pay)) FROM d), (SELECT (SELECT min(e.pay)) + 1) FROM e;
SELECT (SELECT count(*) FILTER (WHERE pay > 20)) FROM e;
SELECT (SELECT max((SELECT e.pay))) FROM e;
-- A subquery whose value nothing reads is not run.
SELECT name FROM (SELECT name, (SELECT pay FROM e WHERE dept = d.id) FROM d) s ORDER BY name;
SELECT (SELECT 1 FROM e WHERE dept = d.id) FROM d;
