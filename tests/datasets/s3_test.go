//go:build integration

package datasets

import (
	"fmt"
	"strings"
	"testing"

	"pimento/tests/peers/seaweedfs"
)

func TestS3(t *testing.T) {
	t.Parallel()
	s3 := seaweedfs.Start(t, "data", "open")
	s3.Put(t, "data/sales/year=2023/a.csv", "id,name\n1,a\n2,b\n")
	s3.Put(t, "data/sales/year=2024/b.csv", "id,name\n3,c\n")
	s3.Put(t, "open/one.jsonl", `{"id": 7}`)
	endpoint := "s3_endpoint: '" + s3.Settings.Endpoint + "'"
	key := fmt.Sprintf("%s, allow_http: true, s3_auth: key, s3_key: %s", endpoint, s3.Settings.Key)
	p := startPod(t, strings.NewReplacer("$ENDPOINT", endpoint, "$KEY", key, "$SECRET", s3.Settings.Secret).Replace(`
datasets:
- {from: 's3://data/sales/', name: sales, params: {$KEY, s3_secret: $SECRET, file_format: csv, hive_partitioning_enabled: true}}
- {from: 's3://data/sales/*/b.csv', name: copy, params: {$KEY, s3_secret: $SECRET}, acceleration: {}}
- {from: 's3://open/one.jsonl', name: open, params: {$ENDPOINT, allow_http: true, s3_auth: public}}
- {from: 's3://open/one.jsonl', name: plain, params: {$ENDPOINT, s3_auth: public}}
- {from: 's3://data/sales/', name: denied, params: {$KEY, s3_secret: hunter2}}
- {from: 's3://absent/sales/', name: absent, params: {$KEY, s3_secret: $SECRET}}
`), nil)
	p.expect("SELECT id, name, year FROM sales", "1|a|2023\n2|b|2023\n3|c|2024")
	p.expect("SELECT id FROM copy UNION ALL SELECT id FROM open", "3\n7")
	s3.Put(t, "data/sales/year=2024/b.csv", "id,name\n4,d\n5,e\n")
	p.expect("SELECT sum(id) FROM sales", "12")
	for name, want := range map[string]string{"plain": "allow_http", "denied": "SignatureDoesNotMatch", "absent": "NoSuchBucket"} {
		if got := p.datasetError(name); !strings.Contains(got, want) {
			t.Errorf("%s fails with %q, want %q", name, got, want)
		}
	}
	if strings.Contains(p.Output(), "hunter2") {
		t.Errorf("the log has a secret:\n%s", p.Output())
	}
}
