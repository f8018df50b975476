package trino

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"pimento/catalog/spicepod"
)

// The real Trino of tests/cluster has neither TLS nor passwords, and never hangs.
func TestPasswordAndTimeout(t *testing.T) {
	const password = "s3cr:et@/?"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, given, _ := r.BasicAuth(); {
		case user != "ann" || given != password:
			http.Error(w, "Access Denied", http.StatusUnauthorized)
		case r.Method == http.MethodPost:
			_, _ = fmt.Fprintf(w, `{"id": "q", "nextUri": "https://%s/%s"}`, r.Host, r.Header.Get("X-Trino-Extra-Credential"))
		case r.URL.Path == "/page=late":
			<-r.Context().Done()
		default:
			_, _ = fmt.Fprint(w, `{"id": "q", "columns": [{"name": "n", "type": "bigint", "typeSignature": {"rawType": "bigint"}}], "data": [[7]]}`)
		}
	}))
	defer server.Close()
	trusted := x509.NewCertPool()
	trusted.AddCert(server.Certificate())
	for _, c := range []struct {
		password, page, want string
		authorities          *x509.CertPool
	}{
		{password, "soon", "[7]", trusted},
		{password + "x", "soon", "401", trusted},
		{password, "soon", "certificate", x509.NewCertPool()},
		{password, "late", "Timeout", trusted},
	} {
		settings, got := &spicepod.Trino{URL: url.URL{Scheme: "https", Host: server.Listener.Addr().String()}, User: "ann", Password: c.password, Authorities: c.authorities}, ""
		if c.page == "late" {
			settings.RequestTimeout = time.Second
		}
		if err := New(settings).Query(t.Context(), "SELECT 7", map[string]string{"page": c.page}, func(row []any) error {
			got = fmt.Sprint(row)
			return nil
		}); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "s3cr") {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
