-- The result has the collation of what is sorted.
SELECT pg_collation_for(percentile_disc(0.5) WITHIN GROUP (ORDER BY x COLLATE "POSIX")),
       pg_collation_for(mode() WITHIN GROUP (ORDER BY x COLLATE "C")),
       pg_collation_for(percentile_disc(ARRAY[0.5]) WITHIN GROUP (ORDER BY x COLLATE "C")),
       pg_collation_for(mode() WITHIN GROUP (ORDER BY x))
FROM (VALUES ('b'), ('a')) v(x);
SELECT pg_collation_for(m) FROM (SELECT percentile_disc(1) WITHIN GROUP (ORDER BY x COLLATE "POSIX") AS m FROM (VALUES ('b'), ('a')) v(x)) s;
