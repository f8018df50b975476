package e2e

import (
	"bytes"
	"testing"

	"pimento/tests/server"
)

const partitionedShop = `
	CREATE EXTENSION citext;
	CREATE EXTENSION hstore;
	CREATE DOMAIN email AS citext CHECK (VALUE ~ '@');
	CREATE TYPE price AS (amount numeric(6, 2), tags text[]);
	CREATE DOMAIN paid AS price CHECK ((VALUE).amount > 0);
	CREATE TYPE span AS RANGE (subtype = float8);
	CREATE TABLE orders (buyer email PRIMARY KEY, total paid, parts paid[], extra hstore, size span, days datemultirange, words tsvector, wish tsquery)
		PARTITION BY LIST (buyer);
	CREATE TABLE known PARTITION OF orders FOR VALUES IN ('a@x');
	CREATE TABLE others PARTITION OF orders DEFAULT;
	CREATE INDEX ON orders (size);
	INSERT INTO orders VALUES ('A@x', (1.5, '{new}'), '{"(2,)"}', 'k=>NULL', '[1,2.5)', '{[2020-01-01,2020-01-02]}', 'red:1A', 'red<->!x');`

const firstOrder = `A@x|(1.50,{new})|{"(2.00,)"}|"k"=>NULL|[1,2.5)|{[2020-01-01,2020-01-03)}|'red':1A|'red' <-> !'x'`

func TestPartitionsOfUsersTypesSurviveRestarts(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("postgres"), partitionedShop+`
		CHECKPOINT;
		INSERT INTO orders (buyer, total, size) VALUES ('B@x', (3, NULL), 'empty');`, "")
	pimento.Kill()
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), `
		SELECT * FROM orders WHERE size = '[1,2.5)';
		SELECT tableoid::regclass, total FROM orders WHERE buyer = 'b@X';
		INSERT INTO orders (buyer) VALUES ('a@X');
		INSERT INTO others (buyer) VALUES ('b@X');
		UPDATE known SET total.amount = 0;`, "buyer|total|parts|extra|size|days|words|wish "+firstOrder+
		" (1 row) tableoid|total others|(3.00,) (1 row) ERROR: 23505 ERROR: 23505 ERROR: 23514")
}

// Each value goes out and comes back in binary form, as a parameter and through COPY.
func TestUsersTypesInBinaryForm(t *testing.T) {
	t.Parallel()
	url, ctx := server.Start(t).URL("postgres"), t.Context()
	wantOutput(t, url, partitionedShop, "")
	conn, binary := server.Connect(t, url).PgConn(), []int16{1}
	wantFirstOrder := func() {
		t.Helper()
		wantOutput(t, url, "SELECT * FROM known; TRUNCATE orders;", "buyer|total|parts|extra|size|days|words|wish "+firstOrder+" (1 row)")
	}
	var copied bytes.Buffer
	_, err := conn.CopyTo(ctx, &copied, "COPY known TO STDOUT (FORMAT binary)")
	must(t, err)
	read := conn.ExecParams(ctx, "SELECT * FROM orders", nil, nil, nil, binary).Read()
	must(t, read.Err)
	wantFirstOrder()

	must(t, conn.ExecParams(ctx, "INSERT INTO orders VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", read.Rows[0], nil, binary, nil).Read().Err)
	wantFirstOrder()

	_, err = conn.CopyFrom(ctx, &copied, "COPY orders FROM STDIN (FORMAT binary)")
	must(t, err)
	wantFirstOrder()
}
