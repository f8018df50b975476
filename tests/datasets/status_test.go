package datasets

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"
)

// statusPod has a view of the table t, which a test creates, and datasets of each kind.
const statusPod = `
views:
  - {name: v, sql: SELECT * FROM t}
datasets:
  - {from: 'localpod:v', name: sales.copy, time_column: at, acceleration: {enabled: true}}
  - {from: 'localpod:v', name: live}
  - {from: 'nowhere://me:hunter2@host/x?token=hunter2', name: broken}
`

func startStatusPod(t *testing.T, runtime string) *pod {
	t.Parallel()
	p := startPod(t, runtime, nil)
	p.expect("CREATE TABLE t AS SELECT n, now() - interval '1 hour' AS at FROM generate_series(1, 3) n", "")
	p.edit(runtime + statusPod)
	p.eventually("SELECT tablename, state, rows FROM pimento_datasets ORDER BY 1", "broken|Error|NULL\ncopy|Ready|3\nlive|Ready|NULL\nv|Ready|NULL")
	return p
}

// expectResponse takes a regular expression for the body.
func (p *pod) expectResponse(route, body string, wantStatus int, want string, headers ...string) {
	p.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	if status, got := p.request(method, path, body, headers...); status != wantStatus || !regexp.MustCompile(want).MatchString(got) || strings.Contains(got, "hunter2") {
		p.t.Errorf("%s %s: got %d %s, want %d %s", route, body, status, got, wantStatus, want)
	}
}

const refreshCopy = "POST /v1/datasets/sales.copy/acceleration/refresh"

func TestStatusRoutes(t *testing.T) {
	p := startStatusPod(t, "")
	p.expectResponse("GET /v1/datasets", "", 200, `^\[\{"from":"localpod:v","name":"sales.copy","replication_enabled":false,"acceleration_enabled":true\},.*"live".*"broken"`)
	p.expectResponse("GET /v1/datasets?status=true", "", 200, `"status":"Ready","rows":3,"last_refresh":"2.*"status":"Error","error":\{"category":"dataset".*"error_message":".*nowhere`)
	p.expectResponse("GET /v1/datasets?format=csv&source=localpod", "", 200, "^from,name,replication_enabled,acceleration_enabled\nlocalpod:v,sales.copy,false,true\nlocalpod:v,live,false,false\n$")
	p.expectResponse("GET /v1/datasets?format=csv&status=true", "", 200, "rows,last_refresh\nlocalpod:v,sales.copy,false,true,Ready,,,3,2")
	p.expectResponse("GET /v1/datasets?format=xml", "", 400, "json or csv")
	p.expectResponse("GET /v1/datasets?state=true", "", 400, "unknown query parameter")

	p.expectResponse("POST /v1/datasets/none/acceleration/refresh", "", 404, `"message":"Dataset none not found"`)
	p.expectResponse("POST /v1/datasets/LIVE/acceleration/refresh", "", 400, "not accelerated")
	for body, cause := range map[string]string{`{"sql": "x"}`: "unknown field", `[`: "JSON object", `{} {}`: "more than one", `{"refresh_mode": "all"}`: "refresh_mode",
		`{"refresh_jitter_max": "soon"}`: "not a duration", `{"refresh_jitter_max": "2h"}`: "at most", `{"refresh_sql": "SELECT * FROM t"}`: "no other table"} {
		p.expectResponse(refreshCopy, body, 400, cause)
	}
	p.expectResponse(refreshCopy, `{"refresh_sql": "SELECT * FROM sales.copy WHERE n > 2", "refresh_mode": null}`, 201, "triggered for sales.copy")
	p.eventually("SELECT n FROM sales.copy", "3")
	p.expectResponse(refreshCopy, "", 201, "triggered")
	p.eventually("SELECT rows, refreshes, state FROM pimento_datasets WHERE tablename = 'copy'", "3|3|Ready")

	p.expect("SELECT input, labels->>'rows_produced', error_message FROM runtime.task_history WHERE task = 'acceleration_refresh' ORDER BY start_time",
		"sales.copy|3|NULL\nsales.copy|1|NULL\nsales.copy|3|NULL")
	p.expect("SELECT count(*) FROM runtime.task_history WHERE input ~ '^(TRUNCATE|INSERT|COMMIT)'", "0")
	p.expect("SELECT count(*) FROM pg_stat_statements WHERE query ~ '^(TRUNCATE|INSERT|COMMIT)'", "0")
	const labels = `\{dataset="sales.copy",mode="full"\} `
	for _, line := range []string{`dataset_load_state\{dataset="broken"\} 3`, `dataset_load_state\{dataset="live"\} 1`, "refresh_rows_written" + labels + "7",
		"refresh_duration_ms_count" + labels + "3", "refresh_errors" + labels + "0", "refresh_lag_ms" + labels + `3\.\d+e\+06`, `query_executions\{protocol="internal"\} 0`} {
		p.expectResponse("GET /metrics", "", 200, line+"\n")
	}
}

func TestStatusFollowsPrivileges(t *testing.T) {
	p := startStatusPod(t, "runtime: {auth: {api-key: {enabled: true, keys: [reader, 'writer:rw']}}}\n")
	p.expect("CREATE ROLE ann LOGIN PASSWORD 'pw'", "")
	ann := []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:pw"))}
	p.expectResponse("GET /v1/datasets", "", 401, "API key")
	p.expectResponse(refreshCopy, "", 401, "API key")
	p.expectResponse("GET /v1/datasets", "", 200, "sales.copy.*live.*broken", "X-API-Key", "reader")
	p.expectResponse(refreshCopy, "", 403, "read-only", "X-API-Key", "reader")
	p.expectResponse(refreshCopy, "", 201, "triggered", "X-API-Key", "writer")

	p.expect("GRANT SELECT ON sales.copy TO ann; GRANT SELECT (n) ON live TO ann", "")
	p.expectResponse("GET /v1/datasets", "", 200, `^\[\]`, ann...)
	p.expectResponse(refreshCopy, "", 404, "not found", ann...)
	p.expect("GRANT USAGE ON SCHEMA sales TO ann", "")
	p.expectResponse("GET /v1/datasets?format=csv", "", 200, "enabled\nlocalpod:v,sales.copy,false,true\n$", ann...)
	p.expect("SET ROLE ann; SELECT tablename FROM pimento_datasets; RESET ROLE", "copy")
	p.expectResponse(refreshCopy, "", 403, "must be owner", ann...)

	p.expect("GRANT postgres TO ann", "")
	p.expectResponse(refreshCopy, "", 201, "triggered", ann...)
	p.expectResponse(refreshCopy, `{"refresh_sql": "SELECT * FROM sales.copy"}`, 403, "superuser", ann...)
}
