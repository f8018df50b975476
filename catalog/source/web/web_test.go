package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pimento/catalog/source/files"
	"pimento/catalog/source/ranged"
	"pimento/catalog/spicepod"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func storeOf(t *testing.T, location, parameters string) *fileStore {
	pod := must(spicepod.Parse("pod.yaml", []byte("datasets: [{name: t, from: '"+location+"', params: {"+parameters+"}}]")))
	params := pod.Datasets[0].Params.Reader()
	store := newFileStore(newClient(must(url.Parse(location)), params), params)
	if err := params.Err(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	return store
}

func readWhole(t *testing.T, store *fileStore, object files.Object) (string, error) {
	stream := must(store.Open(t.Context(), object))
	text, err := io.ReadAll(stream)
	return string(text), errors.Join(err, stream.Close())
}

func TestFileVersionsNeverMix(t *testing.T) {
	for _, kind := range []string{"ranges", "ranges without a validator", "no ranges"} {
		t.Run(kind, func(t *testing.T) {
			var contents atomic.Value
			contents.Store("0123456789")
			store := storeOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				text := contents.Load().(string)
				switch kind {
				case "no ranges":
					r.Header.Del("Range")
				case "ranges":
					w.Header().Set("Etag", `"`+text+`"`)
				}
				http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
			}), "")
			object, part := must(store.List(t.Context(), ""))[0], make([]byte, 3)
			if must(must(store.OpenRanges(t.Context(), object)).ReadAt(part, 4)); string(part) != "456" || object.Size != 10 {
				t.Errorf("read %q of %v", part, object)
			}
			contents.Store("abcdefghij")
			if got, err := readWhole(t, store, object); kind == "ranges" && !errors.Is(err, ranged.ErrChanged) || kind != "ranges" && got != "0123456789" {
				t.Errorf("the old version gives %q, %v", got, err)
			}
			for _, want := range []string{"abcdefghij", ""} {
				contents.Store(want)
				if got := must(readWhole(t, store, must(store.List(t.Context(), ""))[0])); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
}

func TestFileRedirectDropsCredentials(t *testing.T) {
	mirror := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Key")+r.Referer() != "" {
			t.Errorf("the mirror got %v", r.Header)
		}
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("data"))
	})
	store := storeOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "p" || r.Header.Get("X-Key") != "k" {
			t.Errorf("the origin got %v", r.Header)
		}
		http.Redirect(w, r, mirror, http.StatusFound)
	})+"/a.csv?signature=s", "http_username: u, http_password: p, http_headers: 'X-Key:k'")
	if got := must(readWhole(t, store, must(store.List(t.Context(), ""))[0])); got != "data" {
		t.Errorf("got %q", got)
	}
}

func TestDownloadFaults(t *testing.T) {
	location := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "short") // the client may have gone
	})
	for parameters, want := range map[string]string{"max_retries: 0": "too soon", "max_download_bytes: 4": "max_download_bytes"} {
		if _, err := storeOf(t, location, parameters).List(t.Context(), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: got %v", parameters, err)
		}
	}
}

func TestFileChangedWithinOneSecond(t *testing.T) {
	var contents atomic.Value
	now := time.Now().UTC()
	store := storeOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", now.Format(http.TimeFormat))
		http.ServeContent(w, r, "", now, strings.NewReader(contents.Load().(string)))
	}), "")
	contents.Store("first")
	object := must(store.List(t.Context(), ""))[0]
	contents.Store("other")
	if got, err := readWhole(t, store, object); got != "first" || must(store.List(t.Context(), ""))[0] == object {
		t.Errorf("the first version, %v, gives %q, %v", object, got, err)
	}
}

// servePages has five rows, and gives two at a time whatever is asked.
func servePages(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.FormValue("offset"))
		if from+2 < 5 {
			w.Header().Set("Link", fmt.Sprintf(`<?offset=%d>; rel="next"`, from+2))
		}
		_ = json.NewEncoder(w).Encode([]int{1, 2, 3, 4, 5}[from:min(from+2, 5)])
	})
}

func apiOf(t *testing.T, location, parameters string) *api {
	params := must(spicepod.Parse("pod.yaml", []byte("datasets: [{name: t, from: '"+location+"', params: {"+parameters+"}}]"))).Datasets[0].Params.Reader()
	a := newAPI(newClient(must(url.Parse(location)), params), params)
	t.Cleanup(a.Close)
	return a
}

func TestNoLinkedPageIsLost(t *testing.T) {
	location := servePages(t)
	a := apiOf(t, location, "pagination_query_params: 'offset={offset}&limit={limit}', pagination_page_size: 100")
	var rows []string
	if err := a.readNumbered(t.Context(), call{url: a.base}, false, func(p *page) error { rows = append(rows, p.rows...); return nil }); err != nil || len(rows) != 5 {
		t.Errorf("short pages give %q, %v", rows, err)
	}
	if _, err := storeOf(t, location, "").List(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "next page") {
		t.Errorf("a page that is taken for a file gives %v", err)
	}
	must(storeOf(t, location, "pagination_link_header: disabled").List(t.Context(), ""))
}

func TestRedirectKeepsTheBodyOrFails(t *testing.T) {
	location := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			http.Redirect(w, r, "/end", status)
		} else {
			_, _ = fmt.Fprintf(w, "%s %s", r.Method, must(io.ReadAll(r.Body)))
		}
	})
	for status, want := range map[string]string{"301": "", "302": "", "303": "GET ", "307": "POST body", "308": "POST body"} {
		a := apiOf(t, location+"/"+status, "")
		if p, err := a.fetch(t.Context(), call{url: a.base, body: "body"}, false); (err != nil) != (want == "") || err == nil && string(p.body) != want {
			t.Errorf("%s gives %v, %v", status, p, err)
		}
	}
}

func FuzzArguments(f *testing.F) {
	f.Add("/a/b c%2e?#", "x=1 2#%zz")
	f.Add("/a/%2E%2e/b", "")
	base := must(url.Parse("http://127.0.0.1/v1?fixed=1"))
	p := permissions{enabled: [...]bool{true, true, true, true}, maxBytes: [...]int64{99, 99, 99, 99}, paths: []string{"/a/**"}}
	f.Fuzz(func(t *testing.T, path, query string) {
		c, err := p.build(base, arguments{path, query})
		if err != nil || path == "" {
			return
		}
		u := must(url.Parse(c.url.String()))
		if !sameOrigin(u, base) || !strings.HasPrefix(u.Path+"/", "/v1/a/") || strings.Contains(u.Path+"/", "/../") || u.Fragment != "" || len(u.Query()["fixed"]) != 1 {
			t.Errorf("%q and %q make %s", path, query, u)
		}
	})
}

func FuzzParsers(f *testing.F) {
	f.Add(`{"a": [{"b": " x"}, null]}`, "/a/0")
	f.Add(`<a>; rel="next", <b`, "A:b; C: d,http://e")
	f.Fuzz(func(t *testing.T, response, parameter string) {
		if target := nextLink(response); !strings.Contains(response, target) {
			t.Errorf("%q links to %q", response, target)
		}
		if header, err := parseHeaders(parameter); err == nil && strings.ContainsAny(header.Get("A"), "\r\n") {
			t.Errorf("%q makes %v", parameter, header)
		}
		p := paging{dataPointer: parameter, mapToArray: true}
		if rows, _ := p.rows([]byte(response)); len(rows) > len(response) { // an error is a fair answer
			t.Errorf("%q has %d rows", response, len(rows))
		}
	})
}
