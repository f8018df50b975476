package engine

import "testing"

func TestNextvalWaitsForNoTransaction(t *testing.T) {
	withEngine(t, func(e testEngine) {
		a, b := e.connect(), e.connect()
		a.do("CREATE SEQUENCE s")
		b.do("BEGIN ISOLATION LEVEL REPEATABLE READ")
		b.want("SELECT nextval('s')", "1")

		a.do("BEGIN; ALTER SEQUENCE s INCREMENT 10")
		b.want("SELECT nextval('s')", "2")
		a.want("SELECT nextval('s')", "12")
		b.want("SELECT nextval('s')", "13")
		a.do("COMMIT")
		b.want("SELECT nextval('s')", "23")

		a.do("BEGIN; ALTER SEQUENCE s RESTART 500")
		b.want("SELECT nextval('s')", "33")
		a.do("COMMIT")
		b.want("SELECT nextval('s')", "500")
		a.want("SELECT currval('s')", "12")

		a.do("BEGIN; DROP SEQUENCE s")
		b.want("SELECT nextval('s')", "510")
		a.do("COMMIT")
		b.want("SELECT nextval('s')", "42P01")
	})
}

func TestSessionsCacheTheirOwnValues(t *testing.T) {
	withEngine(t, func(e testEngine) {
		a, b := e.connect(), e.connect()
		a.do("CREATE SEQUENCE s CACHE 10")
		a.want("SELECT nextval('s')", "1")
		b.want("SELECT nextval('s')", "11")
		a.want("SELECT nextval('s')", "2")
		b.do("ALTER SEQUENCE s RESTART 100")
		a.want("SELECT nextval('s')", "100")
	})
}

func TestDropOfSequenceWaitsForNewDefault(t *testing.T) {
	withEngine(t, func(e testEngine) {
		a, b := e.connect(), e.connect()
		a.do("CREATE SEQUENCE s")
		a.do("BEGIN; CREATE TABLE t (id int DEFAULT nextval('s'))")
		drop := b.blocks("DROP SEQUENCE s")
		a.do("COMMIT")
		drop("2BP01")
	})
}

func TestSequencesInAnotherCatalog(t *testing.T) {
	withEngine(t, func(e testEngine) {
		a := e.connect()
		a.do("CREATE SEQUENCE lake.fresh.s; CREATE TABLE lake.sales.t (id serial)")
		a.want("INSERT INTO lake.sales.t DEFAULT VALUES RETURNING id", "1")
		a.want("SELECT nextval(pg_get_serial_sequence('lake.sales.t', 'id'))", "2")
		a.want("SELECT 'lake.fresh.s'::regclass::text", `"Lake".fresh.s`)
	})
}
