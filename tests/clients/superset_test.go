//go:build integration && superset

package clients

import (
	"fmt"
	"net/url"
	"path/filepath"
	"testing"

	"pimento/tests/peers"
)

func TestSuperset(t *testing.T) {
	const reader = "dashboards"
	servers := startServers(t)
	for _, address := range servers {
		execute(t, address("postgres"), fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", reader, password))
	}
	servers.compare(t, "superset", withSchema(func(t *testing.T, database *url.URL) string {
		execute(t, database.String(), fmt.Sprintf("GRANT USAGE ON SCHEMA shop TO %[1]s; GRANT SELECT ON ALL TABLES IN SCHEMA shop, public TO %[1]s", reader))
		database.User = url.UserPassword(reader, password)
		bin := peers.Venv(t, "superset", "superset/requirements.txt")
		superset := command{[]string{filepath.Join(bin, "python"), "superset/use_superset.py"}, []string{"SUPERSET_HOME=" + t.TempDir()}}
		return superset.output(t, database)
	}))
}
