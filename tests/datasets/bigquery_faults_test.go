package datasets

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestBigQueryJobs(t *testing.T) {
	t.Parallel()
	b := startBigQuery(t)
	b.create("acme.shop.many", `[{"name": "id", "type": "INTEGER"}]`)
	for id := range 10_000 {
		b.insert("acme.shop.many", id)
	}
	b.create("acme.shop.names", `[{"name": "s", "type": "STRING"}, {"name": "n", "type": "NUMERIC", "precision": "5", "scale": "1"}]`)
	all := bigQueryPod(t, b, `
datasets:
- {from: bigquery:acme.shop.many, name: many, params: {$BQ}}
- {from: bigquery:acme.shop.many, name: hasty, params: {$BQ, bigquery_timeout: 2s}}
- {from: bigquery:acme.shop.many, name: thrifty, params: {$BQ, bigquery_maximum_bytes_billed: 1000}}
- {from: bigquery:acme.shop.names, name: names, params: {$BQ}}
`, nil)
	type faults = map[string][]bigQueryFault
	const sum = "10000|49995000"
	outage := slices.Repeat([]bigQueryFault{{status: 503, reason: "backendError"}}, 1000)
	for _, c := range []struct {
		name, table string
		behaviour
		want string
		jobs int
	}{
		{"pages", "many", behaviour{}, sum, 1},
		{"a job that takes time", "many", behaviour{polls: 4}, sum, 1},
		{"passing faults", "many", behaviour{polls: 1, faults: faults{"table": {{status: 429}}, "insert": {{status: 403, reason: "rateLimitExceeded"}},
			"get": {{status: 502}}, "results": {{status: 500, reason: "internalError"}}, "page": {{status: 503}}}}, sum, 1},
		{"a lost answer", "many", behaviour{faults: faults{"insert": {{isLate: true}}}}, sum, 1},
		{"a job that fails at first", "many", behaviour{polls: 1, jobFailures: []string{"backendError", "jobRateLimitExceeded"}}, sum, 3},
		{"a job that always fails", "many", behaviour{jobFailures: slices.Repeat([]string{"internalError"}, 9)}, "ERROR HV000: BigQuery has failed with internalError: The job went wrong.", 4},
		{"a job that cannot succeed", "many", behaviour{polls: 1, jobFailures: []string{"resourcesExceeded"}}, "ERROR HV000: BigQuery has failed with resourcesExceeded", 1},
		{"a quota", "many", behaviour{faults: faults{"insert": {{status: 403, reason: "quotaExceeded"}}}}, "ERROR HV000: BigQuery has failed with quotaExceeded", 0},
		{"no access", "many", behaviour{faults: faults{"insert": {{status: 403, reason: "accessDenied"}}}}, "ERROR 42501", 0},
		{"a cost limit", "thrifty", behaviour{}, "ERROR HV000: BigQuery has failed with bytesBilledLimitExceeded", 1},
		{"a result that expires", "many", behaviour{faults: faults{"page": {{status: 404, reason: "notFound"}}}}, "ERROR HV000: BigQuery has failed with notFound", 1},
		{"an outage between pages", "hasty", behaviour{faults: faults{"page": outage}}, "ERROR HV000: BigQuery has failed with backendError", 1},
		{"a short result", "many", behaviour{lostRows: 1}, "ERROR HV000: BigQuery has sent only 9999 of the 10000 rows", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			b.behave(c.behaviour)
			got := strings.Replace(all.on(t).query("SELECT count(*), sum(id) FROM "+c.table), `dataset "`+c.table+`": `, "", 1)
			if !strings.HasPrefix(got, c.want) || len(b.started()) != c.jobs {
				t.Errorf("got %s from %d jobs, want %s from %d", got, len(b.started()), c.want, c.jobs)
			}
		})
	}
	isCancelled := func() bool { jobs := b.started(); return len(jobs) == 1 && jobs[0].isCancelled }
	for name, how := range map[string]behaviour{
		"cancelled while it runs":   {polls: 1 << 30},
		"cancelled while it starts": {polls: 1 << 30, faults: faults{"insert": append([]bigQueryFault{{status: 503, isLate: true}}, outage...)}},
	} {
		t.Run(name, func(t *testing.T) {
			p, answer := all.on(t), make(chan string)
			b.behave(how)
			go func() { answer <- p.query("SELECT sum(id) FROM many") }()
			p.await("the job", func() bool { return b.started() != nil })
			must(0, p.conn.CancelRequest(t.Context()))
			if got := <-answer; !strings.HasPrefix(got, "ERROR 57014") {
				t.Errorf("got %s", got)
			}
			p.await("jobs.cancel", isCancelled)
		})
	}
	t.Run("timed out", func(t *testing.T) {
		p := all.on(t)
		b.behave(behaviour{polls: 1 << 30})
		p.expectRefusal("SET LOCAL statement_timeout = 1000; SELECT sum(id) FROM many", "statement timeout")
		p.await("jobs.cancel", isCancelled)
	})
	t.Run("stopped early", func(t *testing.T) {
		p := all.on(t)
		b.behave(behaviour{})
		p.expect("SELECT id FROM many WHERE id::text ILIKE '1_' LIMIT 2", "10\n11")
		if p.await("jobs.cancel", isCancelled); b.started()[0].pages*bigQueryPageRows >= 10_000 {
			t.Errorf("%d pages were read", b.started()[0].pages)
		}
	})
	t.Run("changed columns", func(t *testing.T) {
		p := all.on(t)
		b.locked(func() {
			b.create("acme.shop.names", `[{"name": "s", "type": "STRING", "collation": "und:ci"}, {"name": "n", "type": "NUMERIC", "precision": "6", "scale": "2"}]`)
			b.insert("acme.shop.names", "A", "1.25")
		})
		if got := p.query("SELECT s FROM names WHERE s = 'a'"); got != "" && !strings.HasPrefix(got, "ERROR 55000") {
			t.Errorf("got %s", got)
		}
		p.expect("SELECT s FROM names WHERE s = 'a'", "")
		p.expectRefusal("SELECT n FROM names", "has changed from numeric(5,1) to numeric(6,2)")
	})
}

// serviceAccount returns a key whose signed grants the service exchanges for its token.
func (b *bigQuery) serviceAccount(path string, isKnown bool) string {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	b.mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		grant := r.FormValue("assertion")
		end := strings.LastIndexByte(grant, '.')
		digest := sha256.Sum256([]byte(grant[:end]))
		answer := `{"access_token": "` + b.token + `", "token_type": "Bearer", "expires_in": 3600}`
		if !isKnown || rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], must(base64.RawURLEncoding.DecodeString(grant[end+1:]))) != nil {
			w.WriteHeader(http.StatusBadRequest)
			answer = `{"error": "invalid_grant"}`
		}
		_, _ = fmt.Fprint(w, answer) // the client may have gone
	})
	return string(must(json.Marshal(map[string]string{"type": "service_account", "project_id": "acme", "client_email": "reader@acme.test", "private_key_id": "hunter2;a=b",
		"token_uri": b.url + path, "private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))})))
}

// Every dataset here names the local service and its own credentials, so none looks for the default ones.
func TestBigQuerySettings(t *testing.T) {
	t.Parallel()
	b := startBigQuery(t)
	b.token = "hunter2-token"
	b.create("acme.shop.orders", `[{"name": "id", "type": "INTEGER"}]`)
	b.insert("acme.shop.orders", 7)
	b.create("acme.shop.fine", `[{"name": "at", "type": "TIMESTAMP", "timestampPrecision": "12"}]`)
	key := b.serviceAccount("/token", true)
	const adbc, option = "adbc_driver: bigquery, adbc_uri: 'bigquery:///acme', adbc_driver_options: 'bigquery.sql.endpoint=$URL;", "adbc.bigquery.sql."
	const token = "$BQ, bigquery_access_token: hunter2-token"
	cases := []struct{ from, params, fault string }{
		{"bigquery:shop.orders", "$BQ, bigquery_credentials_file: key.json", ""},
		{"bigquery:acme:shop.orders", "$BQ, bigquery_credentials_json: '" + key + "'", ""},
		{"bigquery:`acme.shop.orders`", token + ", bigquery_project_id: payer", ""},
		{"bigquery:ORDERS", token + ", bigquery_project_id: acme, bigquery_dataset_id: shop, bigquery_location: europe-west2", ""},
		{"adbc:shop.orders", adbc + option + "auth_type=" + option + "auth_type.json_credential_string;" + option + "auth_credentials=" + key + "'", ""},
		{"adbc:orders", adbc + option + "dataset_id=shop; " + option + "auth_type=json_credential_file; " + option + "auth_credentials=key.json'", ""},
		{"adbc:orders", "$BQ, adbc_driver: bigquery, adbc_uri: 'bigquery:///acme?DatasetId=shop&OAuthType=1&AuthCredentials=key.json'", ""},
		{"adbc:shop.orders", adbc + option + "auth_type=temporary_access_token;" + option + "auth.access_token=hunter2-token'", ""},
		{"adbc:shop.orders", token + ", adbc_driver: snowflake", `the ADBC driver "snowflake"`},
		{"adbc:shop.orders", token, "needs adbc_driver"},
		{"adbc:shop.orders", token + ", adbc_driver: bigquery, adbc_uri: 'bigquery://ann:hunter2@/acme'", "it must have the form bigquery://"},
		{"adbc:shop.orders", adbc + option + "impersonate.scopes=hunter2'", "impersonate.scopes is not supported"},
		{"adbc:shop.orders", adbc + "hunter2=x'", "option 2 does not have the form"},
		{"adbc:shop.orders", adbc + option + "auth_type=json_credential_file'", "needs auth_credentials"},
		{"adbc:shop.orders", adbc + option + "auth_type=json_credential_file;" + option + "auth_credentials=" + key + "'", "could not read the file"},
		{"bigquery:acme.shop.orders", "$BQ", "authError"},
		{"bigquery:acme.shop.orders", "$BQ, bigquery_access_token: hunter2-old", "authError"},
		{"bigquery:acme.shop.orders", "$BQ, bigquery_credentials_json: '" + b.serviceAccount("/revoked", false) + "'", "invalid_grant"},
		{"bigquery:acme.shop.orders", "$BQ, bigquery_credentials_json: hunter2", "not the JSON key"},
		{"bigquery:acme.shop.orders", token + ", bigquery_credentials_file: key.json", "give only one"},
		{"bigquery:acme.shop.orders", "bigquery_endpoint: '$URL?key=hunter2', bigquery_auth: none", "it must have the form http"},
		{"bigquery:shop.orders", token, "name a project"},
		{"bigquery:orders", token, "[project.]dataset.table"},
		{"bigquery:acme.shop.orders WHERE 1=1", token, "[project.]dataset.table"},
		{"bigquery:acme.shop.missing", token, `no table "acme.shop.missing"`},
		{`bigquery:acme.shop."Orders"`, token, `no table "acme.shop.Orders"`},
		{"bigquery:acme.shop.fine", token, "TIMESTAMP(12)"},
	}
	text := "datasets:\n"
	for i, c := range cases {
		text += fmt.Sprintf("- {from: '%s', name: d%d, params: {%s}}\n", c.from, i, c.params)
	}
	p := bigQueryPod(t, b, "datasets: []", map[string]string{"key.json": key})
	p.edit(b.expand(text))
	var shown string
	for i, c := range cases {
		name := fmt.Sprint("d", i)
		if c.fault == "" {
			p.eventually("SELECT id FROM "+name, "7")
		} else if p.await("the error of "+name, func() bool { return p.datasetError(name) != "" }); !strings.Contains(p.datasetError(name), c.fault) {
			t.Errorf("%s fails with %q, want %q", name, p.datasetError(name), c.fault)
		}
		shown += p.query("EXPLAIN SELECT * FROM " + name)
	}
	b.behave(behaviour{})
	if p.expect("SELECT id FROM d2", "7"); b.started()[0].JobReference.ProjectId != "payer" {
		t.Errorf("the job has run in %s", b.started()[0].JobReference.ProjectId)
	}
	_, status := p.request("GET", "/v1/datasets?status=true", "")
	if shown += status + p.Output(); strings.Contains(shown, "hunter2") || strings.Contains(shown, "PRIVATE KEY") {
		t.Errorf("a secret is shown in:\n%s", shown)
	}
}
