CREATE FUNCTION shop.with_tax(net numeric, rate numeric DEFAULT 0.2) RETURNS numeric
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS 'SELECT round(net * (1 + rate), 2)';
CREATE FUNCTION shop.with_tax(VARIADIC nets int[]) RETURNS numeric LANGUAGE sql STABLE RETURN shop.with_tax(nets[1]::numeric);
COMMENT ON FUNCTION shop.with_tax(numeric, numeric) IS 'What the buyer pays';
REVOKE ALL ON FUNCTION shop.with_tax(int[]) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION shop.with_tax(int[]) TO auditor;

CREATE FUNCTION shop.purchases_of(who bigint) RETURNS SETOF shop.purchase LANGUAGE plpgsql STABLE ROWS 50 AS $$
BEGIN
    RETURN QUERY SELECT * FROM shop.purchase WHERE buyer = who ORDER BY id;
END $$;
CREATE FUNCTION shop.states(OUT state shop.state, OUT total bigint) RETURNS SETOF record
LANGUAGE sql SECURITY DEFINER SET search_path = shop, pg_temp AS 'SELECT state, count(*) FROM purchase GROUP BY 1';
ALTER FUNCTION shop.states OWNER TO clerk;
GRANT SELECT ON shop.purchase TO clerk;
CREATE FUNCTION row_count(name regclass) RETURNS TABLE (total bigint) LANGUAGE plpgsql COST 5 AS $$
BEGIN
    EXECUTE format('SELECT count(*) FROM %s', name) INTO total;
    RETURN NEXT;
EXCEPTION WHEN undefined_table THEN
    RAISE NOTICE 'no %', name;
END $$;
CREATE PROCEDURE shop.send(which int, INOUT sent int DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
    UPDATE shop.purchase SET state = 'sent' WHERE id = which;
    GET DIAGNOSTICS sent = ROW_COUNT;
END $$;

CREATE TABLE invoice (net numeric CHECK (shop.with_tax(net) < 1000), gross numeric GENERATED ALWAYS AS (shop.with_tax(net)) STORED,
    fee numeric DEFAULT shop.with_tax(1.0, rate => 0.1));
CREATE INDEX ON invoice (shop.with_tax(net, 0.5));
DO $$ BEGIN FOR i IN 1..3 LOOP INSERT INTO invoice VALUES (i); END LOOP; END $$;
CREATE VIEW taxed AS SELECT p.id, shop.with_tax(p.total) FROM shop.purchases_of(10) p;

CREATE FUNCTION shop.dearest(at_most shop.price DEFAULT 50) RETURNS TABLE (id int, total numeric) LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT p.id, p.total FROM shop.purchase p WHERE p.total <= at_most ORDER BY p.total DESC LIMIT 2;
END;
CREATE PROCEDURE shop.bill(amount numeric) LANGUAGE sql BEGIN ATOMIC
    INSERT INTO invoice (net) VALUES (amount);
    UPDATE invoice SET fee = 0 WHERE net = amount;
    DELETE FROM invoice WHERE net < 0;
END;
COMMENT ON PROCEDURE shop.bill IS 'Without a fee';
GRANT EXECUTE ON PROCEDURE shop.bill TO auditor WITH GRANT OPTION;
CREATE FUNCTION first_of(anyarray) RETURNS anyelement LANGUAGE sql IMMUTABLE SET work_mem = '1MB' SET "DateStyle" = iso, dmy AS 'SELECT $1[1]';
CREATE FUNCTION label(place shop.address, separator text DEFAULT ', ') RETURNS text LANGUAGE sql RETURN (place).street || separator || (place).zip;
CREATE FUNCTION times(numeric, numeric) RETURNS numeric LANGUAGE sql IMMUTABLE STRICT RETURN $1 * $2;
CREATE AGGREGATE shop.product(numeric) (sfunc = times, stype = numeric, initcond = '1');
COMMENT ON AGGREGATE shop.product(numeric) IS 'All multiplied';
CREATE VIEW compound AS SELECT shop.product(net) FROM invoice;
CREATE FUNCTION is_even(int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1 % 2 = 0; END';
CREATE DOMAIN even AS int CHECK (is_even(VALUE));

-- The table and the function need each other, so a dump adds the default and the check afterwards.
CREATE TABLE queue (place even);
CREATE FUNCTION next_place() RETURNS int LANGUAGE sql RETURN (SELECT coalesce(max(place), 0) + 2 FROM queue);
CREATE FUNCTION is_placed(entry queue) RETURNS boolean LANGUAGE sql IMMUTABLE AS 'SELECT entry.place IS NOT NULL';
ALTER TABLE queue ALTER place SET DEFAULT next_place(), ADD CHECK (is_placed(ROW(place)));
INSERT INTO queue DEFAULT VALUES;

ALTER DEFAULT PRIVILEGES FOR ROLE clerk REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT EXECUTE ON ROUTINES TO auditor;
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT USAGE ON TYPES TO auditor;
