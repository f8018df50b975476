-- After RETURN, NEXT and QUERY are keywords even where variables have those names.
CREATE FUNCTION counted(upto int) RETURNS SETOF int LANGUAGE plpgsql AS $$
DECLARE
  query text := 'SELECT generate_series(1, $1)';
  next int := 99;
BEGIN
  RETURN QUERY EXECUTE query USING upto;
  RETURN NEXT next;
END $$;
SELECT * FROM counted(2);
CREATE FUNCTION plain(next int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN next; END';
CREATE FUNCTION quoted(next int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN "next"; END';
CREATE TYPE search AS (words text);
CREATE FUNCTION field(query search) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN query.words; END';
SELECT quoted(1), field(ROW('x'));
