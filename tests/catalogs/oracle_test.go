//go:build integration

package catalogs

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/jackc/pgx/v5"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func TestAgainstPostgreSQL(t *testing.T) {
	oracleURL, ownURL := peers.StartOracle(t).URL("postgres"), server.Start(t).URL("postgres")
	oracle, own := withSchema(t, oracleURL), withSchema(t, ownURL)
	compare := func(t *testing.T, describe func(conn *pgx.Conn, url string) string) {
		if want, got := describe(oracle, oracleURL), describe(own, ownURL); got != want {
			t.Error(udiff.Unified("PostgreSQL", "Pimento", want, got))
		}
	}
	t.Run("columns", func(t *testing.T) {
		compare(t, func(conn *pgx.Conn, _ string) string { return describeColumns(t, conn) })
	})
	for _, major := range []int{peers.Oracle, peers.SpeedPeer} {
		t.Run(fmt.Sprint("psql", major), func(t *testing.T) {
			compare(t, func(_ *pgx.Conn, url string) string { return runDescribeCommands(t, peers.Installation(t, major), url) })
		})
	}
}

// describeColumns lists the columns of each system relation, as the protocol describes them and as pg_attribute does.
func describeColumns(t *testing.T, conn *pgx.Conn) string {
	var list []string
	for _, name := range relationNames(t, conn) {
		statement, err := conn.Prepare(t.Context(), "", "TABLE "+name)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range statement.Fields {
			list = append(list, fmt.Sprintln(name, f.TableAttributeNumber, f.Name, f.DataTypeOID, f.DataTypeSize, f.TypeModifier))
		}
	}
	list = slices.Concat(list, lines(t, conn, `SELECT c.oid::regclass, relkind, relisshared, attnum, attname, format_type(atttypid, atttypmod), attnotnull
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE c.oid < 16384 AND relkind IN ('r', 'v')`))
	return strings.Join(slices.DeleteFunc(list, ownView.MatchString), "\n")
}

// ownView matches the views of storage, which PostgreSQL lacks.
var ownView = regexp.MustCompile(`^\W*pimento_`)

var sizes = regexp.MustCompile(`\|\d+ (bytes|kB|MB)\|`)

func runDescribeCommands(t *testing.T, client peers.Postgres, url string) string {
	commands, err := os.ReadFile("testdata/describe.psql")
	if err != nil {
		t.Fatal(err)
	}
	output, err := client.Psql(t.Context(), url, string(commands))
	if err != nil {
		t.Fatal(err)
	} else if strings.Contains(output, "ERROR:") {
		t.Errorf("a command has failed:\n%s", output)
	}
	return sizes.ReplaceAllString(output, "|size|")
}
