-- A statement that makes a sequence still finds and calls users' functions.
CREATE FUNCTION badge(n int) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN 'no. ' || n; END $$;
CREATE TABLE guests (
  id serial PRIMARY KEY,
  seat int GENERATED ALWAYS AS IDENTITY,
  label text DEFAULT badge(0) CHECK (label <> badge(-1)),
  shown text GENERATED ALWAYS AS (badge(id)) STORED,
  spare bigint DEFAULT currval('guests_id_seq') + currval('guests_seat_seq'));
INSERT INTO guests DEFAULT VALUES;
INSERT INTO guests (label) VALUES ('no. -1');
ALTER TABLE guests ADD ticket serial, ADD note text DEFAULT badge(5), ADD CHECK (badge(seat) <> '');
SELECT * FROM guests;
