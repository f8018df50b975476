package web

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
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
