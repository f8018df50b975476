package maintained

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pimento/tests/server"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the random changes")
	steps = flag.Int("steps", 60, "how many random changes each table gets")
)

const columns = `(id int PRIMARY KEY, shop int REFERENCES shop ON DELETE CASCADE ON UPDATE CASCADE, tag text, day date,
	units int, big bigint, price numeric(12,2), loose numeric, half float8, real real, span interval, cash money)`

// layouts create the table sale.
var layouts = map[string]string{
	"plain":   "CREATE TABLE sale " + columns,
	"cayenne": "CREATE TABLE sale " + columns + " PARTITION BY (id % 3)",
	"partitions": "CREATE TABLE sale " + columns + ` PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF sale FOR VALUES FROM (MINVALUE) TO (3000);
		CREATE TABLE high (gone int, LIKE sale); ALTER TABLE high DROP gone; ALTER TABLE sale ATTACH PARTITION high DEFAULT`,
}

var views = map[string]string{
	"by_shop": `SELECT shop, tag, count(*) AS n, count(units) AS counted, sum(units) AS units, sum(big) AS big, avg(price) AS price, sum(loose) AS loose,
		min(price) AS cheapest, max(day) AS latest, sum(span) AS span, sum(cash) AS cash FROM sale GROUP BY shop, tag`,
	"overall": "SELECT count(*), min(id), max(id), max(tag) AS tag, avg(loose) FROM sale",
	"large":   "SELECT day, sum(units * price), min(big) FROM sale WHERE units > 2 AND tag <> 'b' GROUP BY day",
	"floats":  "SELECT id % 4 AS rest, sum(half), avg(real), max(half), min(loose), min(span) AS span FROM sale GROUP BY 1",
	"spelled": "SELECT loose, half, count(*) FROM sale WHERE id % 50 = 0 GROUP BY 1, 2",
}

// exactQueries are always answered from the groups, once those are built and hold enough candidates.
var exactQueries = []string{
	"SELECT * FROM by_shop",
	"SELECT tag, shop, avg(units), avg(big), sum(price), count(price), avg(loose), avg(span) FROM sale GROUP BY tag, shop",
	"SELECT tag, count(*), count(shop), sum(units), avg(price), min(price), max(day), max(shop), sum(loose), sum(cash), avg(span) FROM sale GROUP BY tag",
	"SELECT count(*), sum(big), avg(units) FROM sale WHERE shop = 3",
	"SELECT tag, sum(price) FROM sale WHERE shop IN (1, 4) AND tag >= 'b' GROUP BY tag HAVING count(*) > 2 ORDER BY 2, 1 LIMIT 3",
	"SELECT upper(tag), count(*) FILTER (WHERE shop < 3), sum(units) FROM sale WHERE shop BETWEEN 2 AND 5 OR shop IS NULL GROUP BY 1",
	"SELECT shop, tag, grouping(shop), count(*), avg(price) FROM sale GROUP BY CUBE (tag, shop)",
	"SELECT count(DISTINCT tag) FROM sale",
	"SELECT s.id, (SELECT sum(units) FROM sale WHERE shop = s.id) FROM shop s",
	"SELECT * FROM overall",
	"SELECT s.id, v.n, o.count FROM shop s JOIN by_shop v ON v.shop = s.id, overall o WHERE s.id % 2 = 0",
	"WITH RECURSIVE r (id, n) AS (SELECT 0, 0::bigint UNION ALL SELECT id + 1, v.n FROM r JOIN by_shop v ON shop = id + 1 AND tag = 'a') TABLE r",
	"SELECT min(big), sum(units * price) FROM sale WHERE 'b' <> tag AND day < '2024-01-20' AND 2 < units",
}

// doubtfulQueries read the rows whenever the answer could depend on their order.
var doubtfulQueries = []string{
	"SELECT id % 4, sum(half), avg(half), sum(real), avg(real) FROM sale GROUP BY 1",
	"SELECT sum(half), avg(real) FROM sale",
	"SELECT id % 4, max(half), min(loose), min(span) FROM sale GROUP BY 1",
	"SELECT min(loose), min(span) FROM sale",
	"SELECT loose, count(*) FROM sale WHERE id % 50 = 0 GROUP BY 1",
	"SELECT half, count(*) FROM sale WHERE id % 50 = 0 GROUP BY 1",
}

const maxID = 6000

type changer struct {
	*rand.Rand
	client
}

func (c changer) pick(choices ...string) string { return choices[c.IntN(len(choices))] }

// row returns the values of a row whose id is i. Some batches have values that are hard to take out of a sum.
func (c changer) row() string {
	hash := func(below int) string { return fmt.Sprintf("(i::bigint * %d %% 10007 %% %d)", 1+c.IntN(10000), below) }
	orNull := func(value string) string { return fmt.Sprintf("CASE WHEN %s > 0 THEN %s END", hash(9), value) }
	loose, half, span := hash(900)+" * 0.5", hash(64)+" / 2.0", "interval '1 hour' * "+hash(100)
	if c.IntN(6) == 0 {
		loose = c.pick("'NaN'::numeric", "'Infinity'::numeric", "'-Infinity'::numeric", hash(3)+" * 0.500", "1e37 * "+hash(90), "-1e60 / 7")
		half, span = c.pick("'NaN'", "'-Infinity'", "'-0'", "1e30", hash(64)+" / 10.0"), c.pick("interval '-1 day'", "interval '-24 hours'", "interval '1 month'")
	}
	return strings.Join([]string{"i", orNull("1 + " + hash(6)), orNull("chr(97 + " + hash(4) + "::int)"), orNull("date '2024-01-01' + " + hash(40) + "::int"),
		orNull(hash(10)), orNull(hash(1000) + " * 9000000000000000"), orNull(hash(5000) + " / 100.0 - 9"), orNull(loose),
		orNull("(" + half + ")::float8"), orNull("(" + half + ")::real"), orNull(span), orNull(hash(99) + "::money")}, ", ")
}

func (c changer) series() string {
	first := c.IntN(maxID)
	return fmt.Sprintf("generate_series(%d, %d) i", first, first+[]int{0, 5, 200, 5000}[c.IntN(4)])
}

func (c changer) some() string {
	return c.pick(fmt.Sprint("id = ", c.IntN(maxID)), fmt.Sprint("id % 17 = ", c.IntN(17)), fmt.Sprint("shop = ", 1+c.IntN(6)),
		"id IN (SELECT id FROM sale ORDER BY id LIMIT 300)", "price = (SELECT min(price) FROM sale)", "day = (SELECT max(day) FROM sale)",
		"NOT abs(loose) < 1000 OR scale(loose) > 1 OR half::text !~ '^\\d+(\\.5)?$'")
}

// write changes some rows.
func (c changer) write() {
	const all = "(shop, tag, day, units, big, price, loose, half, real, span, cash)"
	of := func(row string) string { return strings.NewReplacer("(", "("+row+".", ", ", ", "+row+".").Replace(all) }
	source := "SELECT " + c.row() + " FROM " + c.series()
	switch c.IntN(14) {
	case 0, 1, 2:
		c.run("INSERT INTO sale " + source + " ON CONFLICT DO NOTHING")
	case 3, 4:
		c.run("INSERT INTO sale " + source + " ON CONFLICT (id) DO UPDATE SET " + all + " = " + of("excluded"))
	case 5, 6:
		c.run("UPDATE sale SET " + c.pick("units = units + 1", "price = price - 1.25", "tag = NULL", "shop = 2, day = day + 3", "loose = trunc(loose)") + " WHERE " + c.some())
	case 7:
		c.run("UPDATE sale SET id = -1 - id WHERE (" + c.some() + ") AND -1 - id NOT IN (SELECT id FROM sale)")
	case 8, 9:
		c.run("DELETE FROM sale WHERE " + c.some())
	case 10:
		c.run("MERGE INTO sale USING (" + source + ") AS s (id, " + all[1:] + " ON sale.id = s.id WHEN MATCHED AND s.units < 3 THEN DELETE " +
			"WHEN MATCHED THEN UPDATE SET " + all + " = " + of("s") + " WHEN NOT MATCHED THEN INSERT VALUES (s.id, " + of("s")[1:])
	case 11:
		c.run(fmt.Sprintf("DELETE FROM shop WHERE id = %[1]d; INSERT INTO shop VALUES (%[1]d)", 1+c.IntN(6)))
	case 12:
		id := 3*maxID + c.IntN(maxID)
		c.run(fmt.Sprint("DELETE FROM sale WHERE id = ", id))
		if _, err := c.conn.CopyFrom(c.t.Context(), strings.NewReader(fmt.Sprint(id, "\tz\t7\t0.01\n")), "COPY sale (id, tag, units, price) FROM STDIN"); err != nil {
			c.t.Fatal(err)
		}
	case 13:
		c.run(c.pick("TRUNCATE sale", "DELETE FROM sale", "ALTER TABLE sale ADD extra int DEFAULT 1; ALTER TABLE sale DROP extra"))
	}
}

// check compares a few queries, and counts where their answers came from.
func (c changer) check(doubts map[string]int) {
	for _, query := range []string{c.pick(exactQueries...), c.pick(exactQueries...), c.pick(doubtfulQueries...)} {
		c.compare(query, query)
		doubts[c.doubt(query)]++
	}
}

func (c changer) transaction(doubts map[string]int) {
	c.run("BEGIN")
	c.write()
	c.check(doubts)
	c.run("SAVEPOINT s")
	c.write()
	c.check(doubts)
	c.run(c.pick("ROLLBACK TO s", "RELEASE s"))
	c.write()
	c.check(doubts)
	c.run(c.pick("COMMIT", "COMMIT", "ROLLBACK"))
}

func TestRandomChanges(t *testing.T) {
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := server.Start(t)
			c := changer{rand.New(rand.NewPCG(*seed, uint64(len(name)))), connect(t, s)}
			// One worker meets the rows in one order, so a sum of floats is repeatable until they move.
			c.run("ALTER DATABASE postgres SET pimento.workers = 1; SET pimento.workers = 1")
			c.run("CREATE TABLE shop (id int PRIMARY KEY); INSERT INTO shop SELECT generate_series(1, 6); " + layout)
			c.run("INSERT INTO sale SELECT " + c.row() + " FROM generate_series(1, 2000) i")
			for name, query := range views {
				c.run("CREATE MATERIALIZED VIEW " + name + " WITH (incremental) AS " + query)
			}
			c.randomSteps(s)
		})
	}
}

func (c changer) randomSteps(s *server.Server) {
	doubts, old := map[string]int{}, changer{c.Rand, connect(c.t, s)}
	old.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
	for step := range *steps {
		switch {
		case step%25 == 24:
			if err := s.Restart(); err != nil {
				c.t.Fatal(err)
			}
			c.client, old.client = connect(c.t, s), connect(c.t, s)
			old.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
			c.write() // while the groups are being built
		case step%7 == 6:
			c.run(c.pick("CHECKPOINT", "VACUUM sale", "VACUUM FULL sale"))
		case c.IntN(4) == 0:
			c.transaction(doubts)
		default:
			c.write()
		}
		c.check(doubts)
		if step%5 == 0 {
			old.check(doubts)
			old.run(c.pick("SELECT", "COMMIT AND CHAIN"))
		}
		if step%12 == 0 {
			for _, query := range exactQueries {
				c.awaitGroups(query)
				c.compare(query, query)
			}
			for name, query := range views {
				c.compare("TABLE "+name, query)
			}
		}
	}
	if c.t.Log(doubts); doubts[""] < 2**steps {
		c.t.Errorf("the groups gave few of the answers: %v", doubts)
	}
}
