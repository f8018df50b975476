package datasets

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// serveWeb serves some handlers, each of which returns its body, until the test ends.
func serveWeb(t *testing.T, handlers map[string]func(http.ResponseWriter, *http.Request) string) string {
	mux := http.NewServeMux()
	for pattern, handler := range handlers {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, handler(w, r)) // the client may have gone
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func (p *pod) expectRefusal(sql, part string) {
	p.t.Helper()
	if got := p.query(sql); !strings.HasPrefix(got, "ERROR") || !strings.Contains(got, part) || strings.Contains(got, "hunter2") {
		p.t.Errorf("%s\ngot:\n%s\nwant an error with %q and no secret", sql, got, part)
	}
}

func TestHTTPRequests(t *testing.T) {
	t.Parallel()
	url := serveWeb(t, map[string]func(http.ResponseWriter, *http.Request) string{
		"/": func(_ http.ResponseWriter, r *http.Request) string {
			body, _ := io.ReadAll(r.Body) // a short one shows in the answer
			return strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, body, r.Header.Get("X-Region"))), " ")
		},
		"/v1/users/gone": func(w http.ResponseWriter, _ *http.Request) string { w.WriteHeader(404); return "no such user" },
		"/who": func(w http.ResponseWriter, r *http.Request) string {
			user, password, _ := r.BasicAuth()
			w.Header().Set("Set-Cookie", "session=1")
			w.Header().Set("Date", "Tue, 02 Jan 2024 03:04:05 GMT")
			w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
			return fmt.Sprintln(user, password == "hunter2", r.Header.Get("X-Key") == "hunter2", r.Header.Get("Accept"), "caf\xe9.")
		},
	})
	p := startPod(t, strings.ReplaceAll(`
datasets:
- from: $URL/v1
  name: api
  params: {allowed_request_paths: '/users/*, /docs/**', request_query_filters: enabled, request_body_filters: enabled,
    request_header_filters: enabled, request_header_allowlist: x-region, max_request_partitions: 4, max_request_query_length: 30}
- {from: '$URL/who?key=hunter2', name: who, params: {http_username: ann, http_password: hunter2, http_headers: 'X-Key: hunter2; Accept:a/b;q=1, c/d'}}
- {from: '$URL/v1?tenant=a', name: fixed, params: {request_query_filters: enabled}}
- {from: $URL, name: copy, params: {allowed_request_paths: '/*'}, acceleration: {refresh_sql: "SELECT content FROM copy WHERE request_path IN ('/a', '/b')"}}
`, "$URL", url), nil)
	p.expect("SELECT * FROM copy ORDER BY 1", "GET /a\nGET /b")
	for _, pushdown := range []string{"off", "on"} {
		p.expect("SET pimento.pushdown = "+pushdown, "")
		for where, want := range map[string]string{
			"true": "GET /v1",
			"request_path = '/users/1' OR request_path = '/users/2'":                 "GET /v1/users/1\nGET /v1/users/2",
			"request_path IN ('/users/1', '/docs/a/b') AND request_query = 'x=1'":    "GET /v1/docs/a/b?x=1\nGET /v1/users/1?x=1",
			"request_path IN ('/users/1', '/users/2') AND request_path = '/users/2'": "GET /v1/users/2",
			"request_path = '/users/é a?b#c%' AND request_query = 'q=a b#c%20'":      "GET /v1/users/%C3%A9%20a%3Fb%23c%25?q=a%20b%23c%20",
			`request_body = '{"a":1}' AND request_headers = '{"x-region": "north"}'`: `POST /v1 {"a":1} north`,
		} {
			p.expect("SELECT content FROM api WHERE "+where+" ORDER BY 1", want)
		}
	}
	p.expect("SELECT content, response_status FROM api WHERE request_path = '/users/gone'", "no such user|404")
	p.expect(`SELECT btrim(content, E'\n'), request_query || request_headers, response_headers ? 'set-cookie', response_headers->>'content-type', extract(epoch FROM _fetched_at)::int FROM who`,
		"ann true true a/b;q=1, c/d café.||f|text/plain; charset=iso-8859-1|1704164645")
	if plan := p.query("EXPLAIN SELECT * FROM who"); !strings.Contains(plan, "GET "+url+"/who") || strings.Contains(plan, "hunter2") {
		t.Errorf("the plan is %s", plan)
	}
	for query, want := range map[string]string{
		"api WHERE request_path = '/users/gone'":                     "404 Not Found",
		"api WHERE request_path = '/admin'":                          "allowed_request_paths",
		"api WHERE request_path = '/users/1%2Fkeys'":                 "allowed_request_paths",
		"api WHERE request_path = '/docs/../admin'":                  "no . or .. part",
		"api WHERE request_path = '/docs/%2e%2e/admin'":              "no . or .. part",
		"api WHERE request_query = repeat('a', 31)":                  "longer than 30 bytes",
		"api WHERE request_query IN ('a', 'b', 'c', 'd', 'e')":       "more than 4 requests",
		"api WHERE request_query = 'a' OR request_path = '/users/1'": "0A000",
		`api WHERE request_headers = '{"x-other": "1"}'`:             "request_header_allowlist",
		`api WHERE request_headers = '{"x-region": "a\r\nHost: b"}'`: "control character",
		"who WHERE request_body = 'a'":                               "request_body_filters: enabled",
		"fixed WHERE request_query = 'tenant=b'":                     `cannot set "tenant"`,
	} {
		p.expectRefusal("SELECT content FROM "+query, want)
	}
}

func TestHTTPPagination(t *testing.T) {
	t.Parallel()
	// items returns two of the numbers from 0 to 5.
	items := func(offset int) string {
		all := []int{0, 1, 2, 3, 4, 5}
		text, _ := json.Marshal(all[min(offset, 6):min(offset+2, 6)]) // numbers cannot fail
		return string(text)
	}
	number := func(r *http.Request, name string) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue(name), "a&b=")) // absent is 0
		return n
	}
	var strayed atomic.Bool
	other := serveWeb(t, map[string]func(http.ResponseWriter, *http.Request) string{"/": func(http.ResponseWriter, *http.Request) string { strayed.Store(true); return "[]" }})
	url := serveWeb(t, map[string]func(http.ResponseWriter, *http.Request) string{
		"/link": func(w http.ResponseWriter, r *http.Request) string {
			if at := number(r, "at"); at < 4 {
				w.Header().Set("Link", fmt.Sprintf(`</link>; title="a, rel=next"; rel=first, <?at=%d&x=1,2>; rel="last next"`, at+2))
			}
			return items(number(r, "at"))
		},
		"/body": func(_ http.ResponseWriter, r *http.Request) string {
			if at := number(r, "at"); at < 4 {
				return fmt.Sprintf(`{"a/b": %s, "links": [{"next": "/body?at=%d"}], "cursor": "a&b=%[2]d"}`, items(at), at+2)
			}
			return `{"a/b": [4, 5], "cursor": null}`
		},
		"/offset": func(_ http.ResponseWriter, r *http.Request) string { return items(number(r, "at")) },
		"/zero":   func(_ http.ResponseWriter, r *http.Request) string { return items(2 * number(r, "page")) },
		"/one":    func(_ http.ResponseWriter, r *http.Request) string { return items(2 * max(number(r, "page")-1, 0)) },
		"/strict": func(w http.ResponseWriter, r *http.Request) string {
			if number(r, "page") == 0 {
				w.WriteHeader(400)
				return ""
			}
			return items(2 * (number(r, "page") - 1))
		},
		"/map": func(http.ResponseWriter, *http.Request) string {
			return `{"z": 0, "y": 1, "x": "2", "w": 3, "v": 4, "u": 5}`
		},
		"/circle": func(w http.ResponseWriter, _ *http.Request) string {
			w.Header().Set("Link", "<?a>; rel=next")
			return "[1]"
		},
		"/away": func(w http.ResponseWriter, _ *http.Request) string {
			w.Header().Set("Link", "<"+other+">; rel=next")
			return "[1]"
		},
		"/moved": func(w http.ResponseWriter, r *http.Request) string {
			http.Redirect(w, r, other, http.StatusFound)
			return ""
		},
	})
	const numbered, all = "pagination_page_size: 2, pagination_query_params: ", "0,1,2,3,4,5"
	cases := []struct{ path, params, want, refusal string }{
		{"link", "pagination_max_pages: 3", all, ""},
		{"link", "pagination_max_pages: 2", "", "pagination_max_pages (2)"},
		{"link", "pagination: disabled", "0,1", ""},
		{"link", "pagination_link_header: disabled", "0,1", ""},
		{"body", "pagination_next_pointer: /links/0/next, pagination_data_pointer: /a~1b, pagination_max_pages: nolimit", all, ""},
		{"body?at=0", "pagination_next_pointer: /cursor, pagination_token_param: at, pagination_data_pointer: /a~1b", all, ""},
		{"body", "pagination_data_pointer: /typo", "", "nothing at pagination_data_pointer"},
		{"offset", numbered + "'at={offset}&n={limit}', pagination_max_pages: 3", all, ""},
		{"offset", numbered + "'at={offset}', pagination_max_pages: 2", "", "pagination_max_pages (2)"},
		{"offset", numbered + "'typo={offset}'", "", "repeats its first page"},
		{"offset", numbered + "'typo={page}'", "", "repeats its first page"},
		{"zero", numbered + "'page={page}'", all, ""},
		{"zero", numbered + "'page={page}', pagination_first_page: 1", "2,3,4,5", ""},
		{"one", numbered + "'page={page}'", all, ""},
		{"strict", numbered + "'page={page}'", all, ""},
		{"map", "pagination_data_map_to_array: enabled", all, ""},
		{"circle", "", "", "in a circle"},
		{"away", "", "", "outside the dataset's origin"},
		{"moved", "", "", "leaves the dataset's origin"},
	}
	text := "datasets:\n"
	for i, c := range cases {
		text += fmt.Sprintf("- {from: '%s/%s', name: t%d, params: {%s}}\n", url, c.path, i, c.params)
	}
	p := startPod(t, text, nil)
	for i, c := range cases {
		if query := fmt.Sprintf("SELECT string_agg(content, ',') FROM t%d", i); c.refusal != "" {
			p.expectRefusal(query, c.refusal)
		} else {
			p.expect(query, c.want)
		}
	}
	p.expect("SELECT content FROM t1 LIMIT 3", "0\n1\n2")
	if strayed.Load() {
		t.Error("a request left the origin")
	}
}

func TestHTTPFaultsAndOAuth2(t *testing.T) {
	t.Parallel()
	var attempts, issued, revoked atomic.Int64
	url := serveWeb(t, map[string]func(http.ResponseWriter, *http.Request) string{
		"/flaky": func(w http.ResponseWriter, _ *http.Request) string {
			switch attempts.Add(1) {
			case 1:
				w.WriteHeader(503)
			case 2:
				w.Header().Set("Content-Length", "100")
			}
			return "[1]"
		},
		"/later": func(w http.ResponseWriter, _ *http.Request) string {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(429)
			return ""
		},
		"/down":  func(w http.ResponseWriter, r *http.Request) string { w.WriteHeader(500); return r.RequestURI },
		"/hang":  func(_ http.ResponseWriter, r *http.Request) string { <-r.Context().Done(); return "" },
		"/big":   func(http.ResponseWriter, *http.Request) string { return strings.Repeat("a", 101) },
		"/bytes": func(w http.ResponseWriter, _ *http.Request) string { return "a\x00b" },
		"/cut": func(w http.ResponseWriter, _ *http.Request) string {
			w.Header().Set("Content-Type", "application/json")
			return "[1, 2"
		},
		"/token": func(w http.ResponseWriter, r *http.Request) string {
			w.Header().Set("Content-Type", "application/json")
			if _, secret, _ := r.BasicAuth(); secret == "s" && r.FormValue("grant_type") == "client_credentials" {
				return `{"access_token": "a99"}`
			} else if r.FormValue("refresh_token") != fmt.Sprint("r", issued.Load()) || r.FormValue("scope") != "x y" || r.FormValue("client_id") != "me" {
				w.WriteHeader(400)
				return `{"error": "invalid_grant", "error_description": "hunter2"}`
			}
			return fmt.Sprintf(`{"access_token": "a%d", "refresh_token": "r%[1]d", "expires_in": 3600}`, issued.Add(1))
		},
		"/secure": func(w http.ResponseWriter, r *http.Request) string {
			if r.Header.Get("Authorization") == fmt.Sprint("Bearer a", revoked.Load()) {
				w.WriteHeader(401)
			}
			return r.Header.Get("Authorization")
		},
	})
	p := startPod(t, strings.ReplaceAll(`
datasets:
- {from: $URL/flaky, name: flaky}
- {from: $URL/later, name: later}
- {from: '$URL/down?key=hunter2', name: down, params: {max_retries: 1}}
- {from: '$URL/hang?key=hunter2', name: hang, params: {max_retries: 0, client_timeout: 50ms}}
- {from: $URL/big, name: big, params: {max_response_bytes: 100}}
- {from: $URL/bytes, name: bytes}
- {from: $URL/cut, name: cut}
- {from: $URL, name: probed, params: {health_probe: /absent}}
- {from: $URL, name: malformed, params: {http_headers: 'Bearer hunter2'}}
- {from: $URL/secure, name: secure, params: {auth_token_url: $URL/token, http_auth_refresh_token: r0, http_auth_client_id: me, auth_scopes: x y}}
- {from: $URL/secure, name: service, params: {auth_token_url: $URL/token, auth_grant_type: client_credentials, http_auth_client_id: me, http_auth_client_secret: s}}
- {from: $URL/secure, name: expired, params: {auth_token_url: $URL/token, http_auth_refresh_token: old}}
`, "$URL", url), nil)
	p.expect("SELECT content FROM flaky", "1")
	for table, want := range map[string]string{"later": "a retry in 1h0m0s", "down": "500 Internal Server Error", "hang": "timeout",
		"big": "max_response_bytes", "bytes": "not text", "cut": "claims to be JSON", "expired": "(invalid_grant)"} {
		p.expectRefusal("SELECT * FROM "+table, want)
	}
	for table, want := range map[string]string{"probed": "404 Not Found", "malformed": "Name:value"} {
		p.await(table+"'s error", func() bool { return strings.Contains(p.datasetError(table), want) })
	}
	p.expect("SELECT content FROM service", "Bearer a99")
	p.expect("SELECT content FROM secure UNION ALL SELECT content FROM secure", "Bearer a1\nBearer a1")
	revoked.Store(1)
	p.expect("SELECT content FROM secure", "Bearer a2")
	if strings.Contains(p.Output(), "hunter2") {
		t.Errorf("the log has a secret:\n%s", p.Output())
	}
}

func TestHTTPFiles(t *testing.T) {
	t.Parallel()
	rows := "id,name\n" + strings.Repeat("1,a\n", 1000)
	url := serveWeb(t, map[string]func(http.ResponseWriter, *http.Request) string{
		"/": func(http.ResponseWriter, *http.Request) string { return `[{"id": 1}, {"id": 2}]` },
		"/broken.csv": func(w http.ResponseWriter, r *http.Request) string { // every transfer breaks after 1,000 bytes
			var first, last int
			if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err != nil {
				t.Error(err)
			}
			w.Header().Set("Etag", `"1"`)
			w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, len(rows)))
			w.Header().Set("Content-Length", fmt.Sprint(last-first+1))
			w.WriteHeader(http.StatusPartialContent)
			return rows[first:min(last+1, first+1000)]
		},
	})
	p := startPod(t, strings.ReplaceAll(`
datasets:
- {from: '$URL/broken.csv?v=1', name: broken}
- {from: '$URL/a[1].json', name: named}
- {from: $URL/, name: declared, params: {file_format: json}}
- {from: $URL/a.json, name: api, params: {pagination: disabled}}
`, "$URL", url), nil)
	p.expect("SELECT sum(id), count(name) FROM broken", "1000|1000")
	p.expect("SELECT id FROM named UNION ALL SELECT id FROM declared", "1\n2\n1\n2")
	p.expect("SELECT content::jsonb->>'id' FROM api", "1\n2")
}
