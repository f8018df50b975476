package spicepod

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const podPath = "/pods/spicepod.yaml"

const fullPod = `version: v1
kind: Spicepod
name: shop
metadata: {owner: sales}
datasets: []
runtime:
  params: {cayenne_footer_cache_mb: 16, cayenne_segment_cache_mb: 0}
catalogs:
  - from: cayenne
    name: plain
    params: {cayenne_segment_cache_mb: '8', cayenne_footer_cache_mb: auto, cayenne_compression_strategy: zstd}
  - from: cayenne
    name: 2024
    access: read
    include: ['*.orders', "sales.*"]
    params: &tuned
      cayenne_data_dir: ../tables # a comment
      cayenne_metadata_dir: /var/meta/
      cayenne_target_file_size_mb: '256'
  - from: cayenne
    name: merged
    access: read_write
    params:
      cayenne_data_dir: file://other
      <<: *tuned
      cayenne_target_file_size_mb: 1
`

func TestParse(t *testing.T) {
	want := &Pod{Name: "shop", Tuning: Tuning{FooterCache: 16 << 20, SegmentCache: noCache}, Catalogs: []Catalog{
		{Name: "plain", Access: ReadWriteCreate, TargetFileSize: 128 << 20, Tuning: Tuning{SegmentCache: 8 << 20, Compression: Zstd}},
		{
			Name: "2024", Access: Read, Include: []string{"*.orders", "sales.*"},
			DataDir: "/tables", MetadataDir: "/var/meta", TargetFileSize: 256 << 20,
		},
		{Name: "merged", Access: ReadWrite, DataDir: "/pods/other", MetadataDir: "/var/meta", TargetFileSize: 1 << 20},
	}}
	for name, text := range map[string]string{
		"plain":    fullPod,
		"windows":  "\ufeff" + strings.ReplaceAll(fullPod, "\n", "\r\n"),
		"document": "%YAML 1.2\n---\n" + fullPod + "...\n",
	} {
		if got, err := Parse(podPath, []byte(text)); err != nil || !reflect.DeepEqual(declared(got), want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", name, got, err, want)
		}
	}
	for _, text := range []string{"", "# nothing\n", "catalogs:\n"} {
		if got, err := Parse(podPath, []byte(text)); err != nil || !reflect.DeepEqual(declared(got), &Pod{}) {
			t.Errorf("%q: got %+v, %v, want an empty pod", text, got, err)
		}
	}
}

func declared(pod *Pod) *Pod {
	pod.Origin = Origin{}
	return pod
}

func TestErrors(t *testing.T) {
	const catalog = "catalogs:\n- from: cayenne\n  name: c\n"
	const params = catalog + "  params:\n    "
	for text, want := range map[string]string{
		"catalog: []":                               `1: unknown key "catalog"; did you mean "catalogs"?`,
		"dataset: []":                               `1: unknown key "dataset"; did you mean "datasets"?`,
		"zzz: 1":                                    `1: unknown key "zzz"; expected one of: catalogs, datasets, `,
		"\ndatasets:\n- from: x":                    `3: datasets[0]: missing key "name"`,
		"kind: spicepod":                            `1: kind: invalid value "spicepod"; did you mean "Spicepod"?`,
		"- a":                                       `1: expected a mapping, found a list`,
		"catalogs: {from: cayenne}":                 `1: catalogs: expected a list, found a mapping`,
		"catalogs:\n- name: c":                      `2: catalogs[0]: missing key "from"`,
		"catalogs:\n- ref: dir":                     `2: catalogs[0]: open /pods/dir: no such file`,
		"catalogs:\n- from: glue:x":                 `2: catalogs[0].from: catalog provider "glue:x" is not supported`,
		"name: a\nname: b":                          `2: invalid YAML: mapping key "name" already defined`,
		"name: a\n---\nname: b":                     `3: a spicepod is one YAML document`,
		"name: a\nruntime: {task_history: {},":      `2: invalid YAML`,
		"name: [a":                                  `1: invalid YAML`,
		"name: &a [*a]":                             `1: alias *a has no anchor`,
		"name: !include other":                      `1: the YAML tag !include is not supported`,
		"name: \xff":                                `1: the file is not UTF-8`,
		"name:\nkind: Spicepod":                     `1: name: expected a single value, found no value`,
		catalog + catalog[10:]:                      `4: catalogs[1]: catalog "c" is declared twice`,
		catalog + "  access: readwrite":             `4: catalogs[0].access: invalid value "readwrite"; did you mean "read_write"?`,
		catalog + "  include: ['a.[']":              `4: catalogs[0].include[0]: "a.[" is not a valid glob`,
		params + "data_dir: x":                      `5: catalogs[0].params: unknown key "data_dir"; did you mean "cayenne_data_dir"?`,
		params + "cayenne_compression_strategy: lz": `5: catalogs[0].params.cayenne_compression_strategy: invalid value "lz"`,
		params + "cayenne_footer_cache_mb: -1":      `5: catalogs[0].params.cayenne_footer_cache_mb: "-1" is not a whole number from 0`,
		params + "cayenne_s3_keys: x":               `5: catalogs[0].params: unknown key "cayenne_s3_keys"; did you mean "cayenne_s3_key"?`,
		params + "cayenne_data_dir: ''":             `5: catalogs[0].params.cayenne_data_dir: the value is empty`,
		params + "cayenne_data_dir: s3://b":         `5: catalogs[0].params.cayenne_data_dir: expected a local directory`,
		params + "cayenne_data_dir: /${ env:HOME }": `5: catalogs[0].params.cayenne_data_dir: secret references such as ${ env:HOME }`,
		params + "cayenne_target_file_size_mb: 0":   `5: catalogs[0].params.cayenne_target_file_size_mb: "0" is not a whole number from 1`,
		params + "cayenne_target_file_size_mb: 1.5": `5: catalogs[0].params.cayenne_target_file_size_mb: "1.5" is not a whole number`,
	} {
		if _, err := Parse(podPath, []byte(text)); err == nil || !strings.HasPrefix(err.Error(), podPath+":"+want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAllFaultsAreReported(t *testing.T) {
	_, err := Parse(podPath, []byte("nam: a\nkind: b\nviews: [c]\n"))
	if err == nil || strings.Count(err.Error(), podPath) != 3 {
		t.Errorf("got %v, want three errors", err)
	}
}

func TestIncludes(t *testing.T) {
	c := Catalog{Include: []string{"*.orders", "sales.{eu,us}_*"}}
	for name, want := range map[[2]string]bool{
		{"public", "orders"}: true, {"a/b", "orders"}: true, {"sales", "eu_2024"}: true,
		{"public", "orders_old"}: false, {"sales", "asia_2024"}: false,
	} {
		if got := c.Includes(name[0], name[1]); got != want {
			t.Errorf("Includes(%q) = %v", name, got)
		}
	}
	if !(&Catalog{}).Includes("any", "table") {
		t.Error("a catalog without globs hides a table")
	}
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	if path, err := Find(dir); path != "" || err != nil {
		t.Errorf("an empty directory has the pod %q, %v", path, err)
	}
	for _, name := range []string{"spicepod.yml", "spicepod.yaml"} {
		want := filepath.Join(dir, name)
		if err := os.WriteFile(want, nil, 0o644); err != nil {
			t.Fatal(err)
		}
		if path, err := Find(dir); path != want || err != nil {
			t.Errorf("found %q, %v, want %q", path, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(fullPod))
	f.Add([]byte("? name\n: !!str &a |\n  x\nmetadata: {<<: [{a: *a}], b: ~}\n---\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		pod, err := Parse(podPath, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), podPath+":") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for _, c := range pod.Catalogs {
			if c.Name == "" || c.TargetFileSize <= 0 || c.DataDir != "" && !filepath.IsAbs(c.DataDir) {
				t.Errorf("accepted %+v", c)
			}
		}
	})
}
