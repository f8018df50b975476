-- An extension's operator over a domain is shown with its schema where the search path lacks it.
CREATE EXTENSION citext;
CREATE DOMAIN handle AS citext;
CREATE DOMAIN short_handle AS handle CONSTRAINT short CHECK (VALUE ~* '^.{1,5}$');
CREATE TABLE people (name handle CONSTRAINT named CHECK (name <> '' AND name LIKE 'a%' AND name IN ('ab', 'ac')));
SET search_path = '';
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conname IN ('short', 'named') ORDER BY 1;
