-- Every kind of expression survives being stored, whatever the settings are later.
SET DateStyle = 'SQL, DMY';
SET TimeZone = 'Asia/Tokyo';
CREATE TABLE d (
  nan numeric DEFAULT 'NaN', wide numeric DEFAULT 1e50 + 0.10, rounded numeric(4,1) DEFAULT 1.25, zero float8 DEFAULT '-0',
  padded char(3) DEFAULT 'é', empty text DEFAULT '', missing text DEFAULT NULL, bytes bytea DEFAULT '\x00ff',
  day date DEFAULT '01/02/2003', at timestamptz DEFAULT '2020-01-01 09:00', never timestamp DEFAULT 'infinity',
  span interval DEFAULT '1 mon -2 days', id uuid DEFAULT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
  through_text text DEFAULT 1 + 1, from_text int DEFAULT ('4' || '2')::int, relabelled varchar DEFAULT 'a' || 'b',
  chosen int DEFAULT CASE 1 + 1 WHEN 2 THEN greatest(1, 5) ELSE least(1, 5) END, either int DEFAULT coalesce(nullif(1, 1), 3),
  tests boolean DEFAULT (2 IN (1, 2) AND NOT 1 IS NULL OR 1 IS NOT DISTINCT FROM 2),
  clock boolean DEFAULT (clock_timestamp() BETWEEN now() AND 'infinity'), mixed bigint DEFAULT 1::int2 + 2::int8,
  kind text DEFAULT pg_typeof(1)
);
RESET ALL;
INSERT INTO d DEFAULT VALUES;
SELECT * FROM d;
-- A default is computed for each row, and fails only when it is used.
CREATE TABLE late (a int, b int DEFAULT 1 / 0, c varchar(1) DEFAULT 'long', at timestamptz DEFAULT now());
INSERT INTO late (a, c) VALUES (1, 'x');
INSERT INTO late (a, b) VALUES (1, 1);
INSERT INTO late (a, b, c) VALUES (1, 1, 'x') RETURNING at = now() AS fresh;

-- A plain NULL is no default.
CREATE DOMAIN seven AS int DEFAULT 7;
CREATE TABLE null_defaults (a int DEFAULT NULL, b text DEFAULT NULL::text, c varchar(5) DEFAULT NULL, d seven DEFAULT NULL,
    e bigint DEFAULT NULL::int, f int DEFAULT 1, g int DEFAULT NULL + 1);
ALTER TABLE null_defaults ALTER f SET DEFAULT NULL, ADD h date DEFAULT NULL;
SELECT attname, atthasdef FROM pg_attribute WHERE attrelid = 'null_defaults'::regclass AND attnum > 0 ORDER BY attnum;
INSERT INTO null_defaults DEFAULT VALUES RETURNING *;
