package iceberg

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pimento/storage/objstore/s3client"
)

// One server plays the catalog and the bucket, in which every object holds the signature of the request for it.
func TestGrantedCredentials(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("warehouse") == "declared" && !strings.Contains(r.Header.Get("Authorization"), "/us-east-1/glue/aws4_request"):
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/v1/config":
			_, _ = fmt.Fprint(w, "{}")
		case strings.HasPrefix(r.URL.Path, "/v1/"):
			_, _ = fmt.Fprintf(w, `{"metadata-location": "s3://lake/t/metadata/v1.metadata.json", "config": {"s3.endpoint": "http://%s"},
				"storage-credentials": [{"prefix": "s3://lake", "config": {"s3.access-key-id": "granted", "s3.secret-access-key": "secret"}}],
				"metadata": {"format-version": 1, "location": "s3://lake/t", "last-updated-ms": 1, "last-column-id": 0, "partition-spec": [],
					"schema": {"type": "struct", "fields": []}, "properties": {"s3.region": "of-the-table"}}}`, r.Host)
		default:
			_, _ = fmt.Fprint(w, r.Header.Get("Authorization"))
		}
	}))
	defer service.Close()
	for want, declared := range map[string]s3client.Settings{"granted": {AllowHTTP: true}, "declared": {AllowHTTP: true, Key: "declared", Secret: "secret"}} {
		c, err := connect(settings{s3: declared, warehouse: want, signs: declared.Key != ""}, place{uri: service.URL})
		if err != nil {
			t.Fatal(err)
		}
		defer c.leave()
		loaded, err := restHome{c, []string{"db", "t"}}.load(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if data, err := loaded.storage.get(t.Context(), "s3://lake/t/file"); !strings.Contains(string(data), "Credential="+want+"/") || !strings.Contains(string(data), s3client.DefaultRegion) {
			t.Errorf("the bucket was asked with %q (%v), want the key %s", data, err, want)
		}
		if _, err := loaded.storage.get(t.Context(), "file://"+t.TempDir()+"/file"); err == nil || !strings.Contains(err.Error(), "not supported") {
			t.Errorf("a table in a bucket reads the disk: %v", err)
		}
	}
}
