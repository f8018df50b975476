package cluster

import (
	"strings"
	"testing"

	"pimento/tests/server"
)

func TestTrinoSectionsThatCannotWork(t *testing.T) {
	t.Parallel()
	for section, want := range map[string]string{
		"user: ann":                                           "url",
		"url: 'https://ann:s3cret@127.0.0.1:1'":               "keys of their own",
		"url: '127.0.0.1:1'":                                  "must have the form",
		"url: 'http://127.0.0.1:1', password: s3cret":         "https://",
		"url: 'https://127.0.0.1:1', ca_certificate_file: no": "cannot read the file",
		"url: 'http://127.0.0.1:1', min_rows: 0":              "min_rows",
	} {
		if c, err := server.LaunchCluster(t.TempDir(), "runtime: {scheduler: {trino: {"+section+"}}}", server.Insecure); err == nil {
			c.Kill()
			t.Errorf("%s is accepted", section)
		} else if !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", section, err)
		}
	}
}
