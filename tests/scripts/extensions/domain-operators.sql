-- An extension's operator over a domain is shown with its schema where the search path lacks it.
CREATE EXTENSION citext;
CREATE DOMAIN handle AS citext;
CREATE DOMAIN short_handle AS handle CONSTRAINT short CHECK (VALUE ~* '^.{1,5}$');
CREATE TABLE people (name handle CONSTRAINT named CHECK (name <> '' AND name LIKE 'a%' AND name IN ('ab', 'ac')));
SET search_path = '';
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conname IN ('short', 'named') ORDER BY 1;
-- A list beside a domain has its base type, so that the domain's checks do not apply to the items.
RESET search_path;
CREATE DOMAIN grade AS int CHECK (VALUE > 0);
CREATE TABLE marks (g grade CHECK (g NOT IN (0, 7) AND ARRAY[g, 0] <> '{}'));
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'marks'::regclass;
