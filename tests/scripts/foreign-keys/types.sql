-- A reference may have any type that the key's index can compare.
\set VERBOSITY default
\set QUIET off
CREATE TABLE p (i int2 UNIQUE, l int8 UNIQUE, n numeric UNIQUE, f float4 UNIQUE, d date UNIQUE, ts timestamp UNIQUE, c char(3) UNIQUE, t text UNIQUE);
INSERT INTO p VALUES (1, 1, 1.0, 0.5, '2020-01-01', '2020-01-01', 'a', 'a'), (2, 5000000000, 2.5, 0.1, '2020-01-02', '2020-01-02 12:00', 'b', 'b ');
CREATE TABLE c (i int8 REFERENCES p (i) ON UPDATE CASCADE, l int2 REFERENCES p (l) ON UPDATE CASCADE, n int REFERENCES p (n) ON UPDATE CASCADE,
  f float8 REFERENCES p (f), d timestamp REFERENCES p (d), ts date REFERENCES p (ts), c text REFERENCES p (c), t char(2) REFERENCES p (t) ON UPDATE CASCADE);
CREATE INDEX ON c (l);
INSERT INTO c VALUES (1, 1, 1, 0.5, '2020-01-01', '2020-01-01', 'a  ', 'a');
INSERT INTO c (i) VALUES (2), (65537), (1);
INSERT INTO c (n) VALUES (2);
INSERT INTO c (f) VALUES (0.1);
INSERT INTO c (f) VALUES (1e300);
INSERT INTO c (d) VALUES ('2020-01-01 01:00');
INSERT INTO c (ts) VALUES ('2020-01-02');
INSERT INTO c (t) VALUES ('b ');
DELETE FROM p WHERE i = 2;
UPDATE p SET f = 1;
UPDATE p SET d = d + 1;
UPDATE p SET ts = ts + interval '1 hour';
UPDATE p SET c = 'z';
\set VERBOSITY terse
UPDATE p SET l = 100000;
UPDATE p SET t = 'long';
\set VERBOSITY default
UPDATE p SET n = 3.5;
UPDATE p SET i = 9, l = 9, n = 9.0, t = 'q';
SELECT * FROM c;
CREATE TABLE exact (n numeric REFERENCES p (n) ON UPDATE CASCADE);
INSERT INTO exact VALUES (9);
UPDATE p SET n = 9.0;
SELECT * FROM exact;
UPDATE p SET n = 9.000;
SELECT * FROM exact;
CREATE TABLE bad (x numeric REFERENCES p (l));
CREATE TABLE bad (x text REFERENCES p (i));
CREATE TABLE bad (x float8 REFERENCES p (n));
CREATE TABLE bad (x time REFERENCES p (ts));
CREATE TABLE good (x numeric REFERENCES p (f), y timestamptz REFERENCES p (d), z name REFERENCES p (t));
