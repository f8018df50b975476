//go:build integration

package dump

import (
	"os"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func TestFailedRestoreLeavesNothing(t *testing.T) {
	t.Parallel()
	c, oracle, pimento := newClient(t, peers.Oracle), peers.StartOracle(t), server.Start(t)
	c.createRoles(oracle, pimento)
	source := c.newDatabase(oracle)
	c.buildSchema(source)
	dump, err := os.ReadFile(c.dumpAs(plain, source))
	if err != nil {
		t.Fatal(err)
	}
	for name, broken := range map[string]string{
		"a bad statement": string(dump) + "CREATE VIEW public.bad AS\n SELECT id,\n  missing FROM shop.customer;\n",
		"a bad value":     strings.Replace(string(dump), "\t12.50\t", "\tmuch\t", 1),
		"a duplicate key": strings.Replace(string(dump), "dot@example.org", "ASE@example.org", 1),
		"a missing key":   strings.Replace(string(dump), "\n1\t2023-12-10\tsouth\n", "\n1\t2023-12-11\tsouth\n", 1),
	} {
		restore := func(h host) (url, output string) {
			url = c.newDatabase(h)
			return url, c.script(url, "\\set VERBOSITY default\nBEGIN;\n"+broken+"COMMIT;\n")
		}
		url, got := restore(pimento)
		_, want := restore(oracle)
		c.wantSame("the error for "+name, firstError(t, got), firstError(t, want))
		c.wantSame("what is left after "+name, c.plainDump(url), c.plainDump(c.newDatabase(pimento)))
	}
}

// firstError returns the first error in psql's output, with the lines that say where it is.
func firstError(t *testing.T, output string) string {
	parts := strings.Split(output, "ERROR:")
	if len(parts) == 1 {
		t.Fatalf("no error in:\n%s", output)
	}
	return parts[1]
}

func TestUnbuiltGuardsAreRefused(t *testing.T) {
	t.Parallel()
	c, pimento := newClient(t, peers.Oracle), server.Start(t)
	url := c.newDatabase(pimento)
	c.psql(url, "-c", "CREATE TABLE t (a int)")
	before := c.plainDump(url)
	for _, statement := range []string{
		"ALTER TABLE t ENABLE ROW LEVEL SECURITY",
		"ALTER TABLE ONLY t FORCE ROW LEVEL SECURITY",
		"CREATE POLICY p ON t USING (a > 0)",
		"ALTER TABLE t ADD EXCLUDE (a WITH =)",
		"CREATE TABLE u (a int, EXCLUDE USING btree (a WITH =))",
		"CREATE RULE r AS ON DELETE TO t DO INSTEAD NOTHING",
		"CREATE EVENT TRIGGER e ON sql_drop EXECUTE FUNCTION f()",
		"CREATE TABLE u () INHERITS (t)",
		"CREATE EXTENSION btree_gist",
	} {
		c.wantSame(statement, c.script(url, statement+";"), "ERROR:  0A000\n")
	}
	c.wantSame("the dump", c.plainDump(url), before)
}
