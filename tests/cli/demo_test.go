package cli

import (
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pimento/tests/process"
)

var freePorts = []string{"--pg", "127.0.0.1:0", "--http", "127.0.0.1:0", "--flight", "127.0.0.1:0"}

func TestDemoOnBusyPorts(t *testing.T) {
	u := newUser(t)
	for _, address := range []string{"127.0.0.1:5432", "127.0.0.1:8090", "127.0.0.1:50051"} {
		if listener, err := net.Listen("tcp", address); err == nil { // or else it is busy already
			defer func() { _ = listener.Close() }()
		}
	}
	u.write("spicepod.yaml", "the demo: must not read this")
	takeTour(u)
	u.fails(1, "--pg", append(append([]string{"demo"}, freePorts...), "--pg", silentAddress(t))...)
	u.wantNoTemporaryFiles()
}

// takeTour runs the demo, and each query that it prints.
func takeTour(u user, flags ...string) {
	t := u.t
	demo := must(process.Start(u.command(append([]string{"demo"}, flags...)...)))
	defer demo.Kill()
	port := awaitPort(t, demo, "Ctrl-C stops")
	wantParts(t, demo.Output(), u.binary+" sql -h 127.0.0.1 -p "+port)
	suggested := func(title string) string {
		_, rest, _ := strings.Cut(demo.Output(), "-- "+title)
		queries, _, _ := strings.Cut(rest, "\n\n")
		out, _ := u.piping("-- "+queries).run(0, "sql", "-p", port)
		return out
	}
	plan := suggested("Clustering")
	if zones := regexp.MustCompile(`Zones: read=(\d+) skipped=(\d+)`).FindStringSubmatch(plan); zones == nil || must(strconv.Atoi(zones[2])) < max(1, 10*must(strconv.Atoi(zones[1]))) {
		t.Errorf("clustering skips little:\n%s", plan)
	}
	wantParts(t, suggested("An index lookup"), "Index Scan using orders_pkey", "rows=1 ")
	wantParts(t, suggested("MERGE"), "MERGE 1000")
	u.sql("all,changed\n1000500,1000\n", "-p", port, "--format", "csv", "-c", `SELECT count(*) AS all, count(*) FILTER (WHERE status = 'delivered') AS changed FROM orders`)
	if out := suggested("A cache hit"); !regexp.MustCompile(`MISS .*\n HIT .*\n\(2 rows`).MatchString(out) {
		t.Errorf("no miss and then a hit:\n%s", out)
	}
	if err := demo.Stop(os.Interrupt); err != nil {
		t.Error(err)
	}
	u.wantNoTemporaryFiles()
}
