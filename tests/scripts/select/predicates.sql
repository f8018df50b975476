-- Three-valued logic in the predicates that are shorthand for others.
CREATE TABLE p (id int, a int, b int, v varchar(10), f real);
INSERT INTO p VALUES (1, 1, 1, 'abc', 1.1), (2, 1, 2, 'a%c', 2.2), (3, 2, NULL, 'ABC', NULL), (4, NULL, 1, NULL, 0), (5, NULL, NULL, '', 3), (6, 3, 0, 'b', -1);
SELECT id, a IN (1, 2), a IN (1, NULL), a NOT IN (1, 2), a NOT IN (1, NULL), a IN (b, 3), a NOT IN (b, 2, 3), a IN (1.0, 2.5), a IN ('1', '3'), a IN (1, 5000000000), a IN (NULL) FROM p ORDER BY id;
SELECT id, f IN (1.1, 2.2), f IN (1.1), v IN ('abc', 'b'), 'abc' IN (v, 'x'), 1 IN (a, b), (SELECT a) IN (b, 2, 3) FROM p ORDER BY id;
SELECT id, a = ANY (ARRAY[1, 3]), a <> ALL (ARRAY[1, NULL]), a > ANY (ARRAY[b, 2]), a >= ALL (ARRAY[1, 2]), a = ANY (ARRAY[]::int[]), a = ALL (ARRAY[]::int[]), v LIKE ANY (ARRAY['a%', 'b']), a = ANY (ARRAY['1', '2']::bigint[]) FROM p ORDER BY id;
SELECT id, a BETWEEN 1 AND b, a NOT BETWEEN b AND 2, a BETWEEN SYMMETRIC 2 AND b, a NOT BETWEEN SYMMETRIC 2 AND b, (SELECT a) BETWEEN SYMMETRIC (SELECT 2) AND (SELECT b), '2' BETWEEN a AND 2.5 FROM p ORDER BY id;
SELECT id, a IS DISTINCT FROM b, a IS NOT DISTINCT FROM b::bigint, a IS DISTINCT FROM NULL, NULL IS NOT DISTINCT FROM v, f IS DISTINCT FROM 3, (a, b) IS DISTINCT FROM (NULL, 1) FROM p ORDER BY id;
SELECT id, a = b IS TRUE, a = b IS NOT TRUE, a = b IS FALSE, a = b IS NOT FALSE, a = b IS UNKNOWN, a = b IS NOT UNKNOWN, a ISNULL, a NOTNULL FROM p ORDER BY id;
SELECT id, (a, b) = (1, 1), (a, b) <> (1, 1), (a, b) < (1, 2), (a, b) <= (1, 2), (a, b) > (1, NULL), (a, b, id) >= (1, 2, 2), ROW(a) = ROW(1), (a, b) IS NULL, (a, b) IS NOT NULL FROM p ORDER BY id;
SELECT id, (a, b) IN ((1, 1), (2, 2)), (a, b) NOT IN ((1, 2), (3, NULL)), (a, b) BETWEEN (1, 2) AND (3, 0), ROW(p.*) = ROW(1, 1, 1, 'abc', '1.1'), ((SELECT a), b) < (2, 0) FROM p ORDER BY id;
SELECT id, v LIKE 'a%', v NOT LIKE '_b_', v ILIKE 'a_c', v LIKE 'a!%c' ESCAPE '!', v SIMILAR TO '(a|b)%', v NOT SIMILAR TO 'a#%c' ESCAPE '#', v ~ '^a', v COLLATE "C" < 'a' FROM p ORDER BY id;
SELECT id, CASE a WHEN 1 THEN 'one' WHEN b THEN 'b' WHEN NULL THEN 'never' ELSE 'other' END, CASE (SELECT b) WHEN 1 THEN 1 WHEN 2.0 THEN 2 END, CASE WHEN b <> 0 THEN a / b END, CASE 'abc' WHEN v THEN true END FROM p ORDER BY id;
SELECT id, coalesce(a, b, -1), nullif(a, b), greatest(a, b), least(a, b, 1.5), NOT a = 1, a = 1 AND b = 1, a = 1 OR b = 1 FROM p ORDER BY id;
SELECT 't' AND NULL, 'no' OR NULL, NULL IS NULL, 'a' IS NULL, NULL = NULL, 'a' < 'b' WHERE 'yes';
-- A volatile subject is evaluated once.
SELECT count(*) FROM generate_series(1, 500) WHERE CASE floor(random() * 2) WHEN 0 THEN false WHEN 1 THEN false ELSE true END;
SELECT count(*) FROM generate_series(1, 500) WHERE floor(random() * 2) NOT IN (0, 1);
