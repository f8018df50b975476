-- A function in SQL that is one immutable expression counts as immutable without being marked.
CREATE TABLE tags (label text, seen timestamptz);
CREATE FUNCTION folded(text) RETURNS text LANGUAGE sql AS $$ SELECT translate(upper($1), ' ', '_') $$;
CREATE FUNCTION is_long(s text) RETURNS boolean STABLE RETURN length(folded(s)) > 3;
CREATE UNIQUE INDEX ON tags (folded(label));
CREATE INDEX ON tags (seen) WHERE is_long(label);
ALTER TABLE tags ADD slug text GENERATED ALWAYS AS (folded(label)) STORED;
INSERT INTO tags (label) VALUES ('red wine'), ('tea');
INSERT INTO tags (label) VALUES ('Red_Wine');
INSERT INTO tags (label) VALUES ('TEA') ON CONFLICT (folded(label)) DO UPDATE SET label = excluded.label;
SELECT label, slug FROM tags ORDER BY slug;
SELECT label FROM tags WHERE folded(label) = 'RED_WINE';
UPDATE tags SET label = 'beer' WHERE slug = 'TEA';
SELECT slug FROM tags WHERE folded(label) = 'BEER';

-- These vary, or cannot be inlined.
CREATE FUNCTION salted(text) RETURNS text LANGUAGE sql AS 'SELECT $1 || random()';
CREATE FUNCTION wrapped(text) RETURNS text LANGUAGE sql AS 'SELECT salted($1)';
CREATE FUNCTION day_of(timestamptz) RETURNS date LANGUAGE sql AS 'SELECT $1::date';
CREATE FUNCTION looked_up(text) RETURNS text LANGUAGE sql AS 'SELECT (SELECT $1)';
CREATE FUNCTION procedural(text) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
CREATE FUNCTION endless(text) RETURNS text LANGUAGE sql AS 'SELECT endless($1)';
CREATE FUNCTION shown(anyelement) RETURNS text LANGUAGE sql AS 'SELECT $1::text';
CREATE INDEX ON tags (salted(label));
CREATE INDEX ON tags (wrapped(label));
CREATE INDEX ON tags (day_of(seen));
CREATE INDEX ON tags (looked_up(label));
CREATE INDEX ON tags (procedural(label));
CREATE INDEX ON tags (endless(label));
CREATE INDEX ON tags (folded(seen::text));
CREATE INDEX ON tags (shown(label));
CREATE INDEX ON tags ((shown(label) || shown(seen)));
ALTER TABLE tags ADD day date GENERATED ALWAYS AS (day_of(seen)) STORED;

-- ON CONFLICT finds an index whose predicate calls a user's function.
CREATE TABLE tasks (name text, state int);
CREATE FUNCTION is_open(state int) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN state < 2; END';
CREATE UNIQUE INDEX ON tasks (name) WHERE is_open(state);
INSERT INTO tasks VALUES ('a', 0), ('a', 5);
INSERT INTO tasks VALUES ('a', 1) ON CONFLICT (name) WHERE is_open(state) DO UPDATE SET state = excluded.state;
SELECT * FROM tasks ORDER BY state;
