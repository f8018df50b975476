package spicepod

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"pimento/storage/objstore"
)

func catalogWith(params string) []byte {
	return []byte("catalogs:\n  - from: cayenne\n    params: {" + params + "}\n    name: My_Lake\nname: shop\n")
}

func TestCayenneStorage(t *testing.T) {
	t.Setenv("LAKE_SECRET", "hush")
	plain := func(url, region string) *objstore.Remote {
		return &objstore.Remote{URLs: []string{url}, Region: region, Timeout: 2 * time.Minute, UnsignedPayload: true}
	}
	zoned := plain("s3://spice-shop-my-lake--apne1-az4--x-s3", "ap-northeast-1")
	zoned.URLs, zoned.CreatesBuckets = append(zoned.URLs, "s3://spice-shop-my-lake--apne1-az1--x-s3"), true
	for params, want := range map[string]CayenneStorage{
		"cayenne_file_path: here":                           {Dir: "/pods/here"},
		"cayenne_file_path: 's3://b--usw2-az1--x-s3/some/'": {Remote: plain("s3://b--usw2-az1--x-s3/some", "us-west-2")},
		"cayenne_s3_zone_ids: 'apne1-az4, apne1-az1'":       {Remote: zoned},
		`cayenne_file_path: 's3://b', cayenne_s3_region: r, cayenne_s3_auth: key, cayenne_s3_key: k, cayenne_s3_secret: '${env:LAKE_SECRET}',
      cayenne_s3_session_token: t, cayenne_s3_endpoint: 'http://127.0.0.1', cayenne_s3_allow_http: true, cayenne_s3_client_timeout: 5m,
      cayenne_s3_unsigned_payload: false`: {Remote: &objstore.Remote{URLs: []string{"s3://b"}, Region: "r", Key: "k", Secret: "hush",
			SessionToken: "t", Endpoint: "http://127.0.0.1", AllowHTTP: true, Timeout: 5 * time.Minute}},
		"cayenne_datalake_location: 's3://c/d', cayenne_s3_region: r, cayenne_datalake_target_file_size_mb: 2": {
			Datalake: &Datalake{*plain("s3://c/d", "r"), 32 << 20, 2 << 20, time.Minute}},
		`cayenne_datalake_location: 's3://c', cayenne_datalake_s3_region: q, cayenne_datalake_warm_max_bytes: 7, cayenne_datalake_promotion_interval_ms: 9,
      cayenne_file_path: 's3://b', cayenne_s3_region: r`: {Remote: plain("s3://b", "r"), Datalake: &Datalake{*plain("s3://c", "q"), 7, 512 << 20, 9 * time.Millisecond}},
	} {
		pod, err := Parse(podPath, catalogWith(params))
		if err != nil {
			t.Fatal(err)
		}
		c := pod.Catalogs[0]
		if got := (CayenneStorage{Dir: c.DataDir, Remote: c.Remote, Datalake: c.Datalake}); !reflect.DeepEqual(got, want) || pod.Warnings != nil {
			t.Errorf("%s: got %#v and %#v, with %v", params, got.Remote, got.Datalake, pod.Warnings)
		}
	}
}

func TestCayenneStorageFaults(t *testing.T) {
	const onS3 = "cayenne_file_path: 's3://b', "
	for params, want := range map[string]string{
		"cayenne_file_path: 'gs://b'":                         "cayenne_file_path: a URL here must have the form s3://BUCKET/PREFIX",
		"cayenne_file_path: 's3://user:hush@b'":               "must have the form",
		"cayenne_datalake_location: 's3://b/../c'":            "cayenne_datalake_location: a URL here must",
		"cayenne_s3_zone_ids: us-west-2a":                     `"us-west-2a" is not the ID of an availability zone`,
		"cayenne_s3_zone_ids: 'usw2-az1,use1-az4'":            "must be in one region",
		onS3 + "cayenne_s3_secret: hush":                      "cayenne_s3_key: it is required when cayenne_s3_auth is key",
		onS3 + "cayenne_s3_endpoint: 'http://127.0.0.1'":      "set cayenne_s3_allow_http: true",
		onS3 + "cayenne_s3_endpoint: 'https://a:hush@[::1]/'": "must have the form https://host[:port]",
		onS3 + "cayenne_s3_client_timeout: 0s":                "longer than 0",
		"cayenne_s3_secret: hush":                             "cayenne_s3_secret: it has no effect, since cayenne_file_path is not on S3",
		"cayenne_datalake_warm_max_bytes: 1":                  "since there is no cayenne_datalake_location",
	} {
		var got string
		if pod, err := Parse(podPath, catalogWith(params)); err != nil {
			got = err.Error()
		} else {
			got = strings.Join(pod.Warnings, "\n")
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%s: got %q, want %q", params, got, want)
		}
	}
}

func FuzzCayenneStorage(f *testing.F) {
	f.Add("cayenne_s3_zone_ids: 'usgw1-az1,usw2-lax1-az1,'")
	f.Add("cayenne_datalake_location: 's3://--x-s3/', cayenne_file_path: 's3://'")
	f.Fuzz(func(t *testing.T, params string) {
		pod, err := Parse(podPath, catalogWith(params))
		if err == nil && len(pod.Catalogs) > 0 && pod.Catalogs[0].Remote != nil && len(pod.Catalogs[0].Remote.URLs) == 0 {
			t.Error("a remote place has no URL")
		}
	})
}
