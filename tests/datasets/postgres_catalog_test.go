//go:build integration

package datasets

import (
	"strings"
	"testing"

	"pimento/tests/server"
)

func TestPostgresCatalog(t *testing.T) {
	source := startPostgres(t)
	source.expect(`CREATE SCHEMA "Sales"; CREATE TABLE "Sales".orders (id int PRIMARY KEY, spot point); INSERT INTO "Sales".orders VALUES (1, '(1,2)'), (2, NULL);
		CREATE VIEW totals AS SELECT count(*) n FROM "Sales".orders; CREATE TABLE secrets (s text); CREATE TABLE "${env:PATH}" AS SELECT 7 n;
		CREATE TABLE parted (k int) PARTITION BY LIST (k); CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1);
		CREATE SCHEMA other; CREATE TABLE other.t ()`, "")
	declare := func(exclude string) string {
		return "catalogs:\n- {from: 'pg:postgres', name: shop, include: ['public.*', 'Sales.*'], exclude: [" + exclude + "], params: {" + source.params + "}}\n" +
			"- {from: postgres, name: broken, params: {pg_db: none, pg_pass: hunter2, " + source.params + "}}\n"
	}
	p := startPod(t, declare("'*.secrets'"), nil)
	shop := &pod{t: t, conn: server.Connect(t, p.URL("shop")).PgConn()}
	const tables = "SELECT string_agg(tablename, ' ' ORDER BY tablename) FROM pg_tables WHERE schemaname !~ '^(pg_|information)'"
	shop.expect(tables, "${env:PATH} orders parted totals")
	shop.expect(`TABLE "${env:PATH}"`, "7")
	const joined = `SELECT id, spot FROM shop."Sales".orders JOIN shop.public.parted ON k = id`
	p.expect(joined, "1|(1,2)")
	p.expectPart("EXPLAIN "+joined, " JOIN ")
	p.expectPart("DELETE FROM shop.public.parted", "42501")
	if log := p.Output(); !strings.Contains(log, "could not load a catalog") || strings.Contains(log, "hunter2") {
		t.Error(log)
	}

	shop.expect("CREATE ROLE reader; GRANT SELECT ON totals TO reader", "")
	if err := p.Restart(); err != nil {
		t.Fatal(err)
	}
	p.connect()
	p.expect("SET ROLE reader; TABLE shop.public.totals; RESET ROLE", "2")
	shop.conn = server.Connect(t, p.URL("shop")).PgConn()
	p.edit(declare("'public.*'"))
	shop.eventually(tables, "orders")
	p.edit("")
	shop.eventually(tables, "NULL")
}
