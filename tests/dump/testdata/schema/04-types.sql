CREATE DOMAIN shop.price AS numeric(8, 2) NOT NULL DEFAULT 0 CONSTRAINT not_negative CHECK (VALUE >= 0);
CREATE DOMAIN shop.small_price AS shop.price;
ALTER DOMAIN shop.small_price ADD CONSTRAINT small CHECK (VALUE < 10) NOT VALID;
COMMENT ON DOMAIN shop.price IS 'In euros';
COMMENT ON CONSTRAINT not_negative ON DOMAIN shop.price IS 'No refunds';
CREATE TYPE shop.address AS (street text COLLATE "C", zip varchar(10), gone int);
ALTER TYPE shop.address DROP ATTRIBUTE gone, ADD ATTRIBUTE state shop.state;
COMMENT ON COLUMN shop.address.zip IS 'Postal code';
CREATE TYPE shop.span AS RANGE (subtype = float8);

CREATE TABLE shop.offer (
    id int PRIMARY KEY,
    price shop.price,
    fees shop.small_price[],
    seller shop.address DEFAULT ROW('High St', NULL, 'new'),
    depots shop.address[],
    valid tstzrange,
    sizes int4range DEFAULT '[1,10)',
    weight shop.span
);
INSERT INTO shop.offer VALUES
    (1, 9.99, '{1,2.5}', ROW('a "b", c', '123', 'paid'), ARRAY[ROW('x', '', NULL)::shop.address], '[2024-01-01 00:00+00,)', 'empty', '(0.5,1.5]'),
    (2, DEFAULT, NULL, DEFAULT, NULL, NULL, DEFAULT, NULL);
CREATE INDEX ON shop.offer USING gist (valid);
CREATE VIEW shop.seller AS SELECT (seller).street, upper(sizes), price FROM shop.offer WHERE sizes @> 3;
COMMENT ON TYPE shop.address IS 'Where to send';
COMMENT ON TYPE shop.span IS 'Between two measures';
REVOKE USAGE ON DOMAIN shop.small_price FROM PUBLIC;
GRANT USAGE ON DOMAIN shop.small_price TO clerk;
ALTER TYPE shop.span OWNER TO clerk;
ALTER TYPE shop.address OWNER TO clerk;
ALTER DOMAIN shop.price OWNER TO clerk;

CREATE TYPE shop.hours AS RANGE (subtype = time, multirange_type_name = shop.shifts);
CREATE TYPE shop.stages AS RANGE (subtype = shop.state);
CREATE DOMAIN shop.known_address AS shop.address CHECK ((VALUE).street IS NOT NULL);
CREATE DOMAIN shop.code AS varchar(5)[] COLLATE "C" DEFAULT '{none}';
CREATE TABLE shop.depot (
    address shop.known_address,
    open shop.shifts DEFAULT shop.shifts(shop.hours('09:00', '17:00')),
    handles shop.stages CHECK (handles <@ shop.stages('new', 'sent', '[]')),
    closed datemultirange,
    codes shop.code,
    last_sale cheap
);
INSERT INTO shop.depot VALUES (ROW('Quay', '9', NULL), DEFAULT, '[new,paid]', '{[2024-12-24,2024-12-27),[2025-01-01,)}', DEFAULT, ROW(1, 1.25));
