package spicepod

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func TestRuntime(t *testing.T) {
	for keys, want := range map[string]Runtime{
		"query: {memory_limit: 1GiB, temp_directory: spill, timeout: 30s}": {MemoryLimit: 1 << 30, TempDirectory: "/pods/spill", QueryTimeout: 30 * time.Second},
		"memory_limit: 2GB, temp_directory: /scratch":                      {MemoryLimit: 2e9, TempDirectory: "/scratch"},
		"dataset_load_parallelism: 2, output_level: very_verbose":          {LoadParallelism: 2, Verbose: true},
		"ready_state: on_load, output_level: info, telemetry: {}":          {},
		"tls: {enabled: false, client_auth_mode: none}":                    {},
	} {
		if pod, err := Parse(podPath, []byte("runtime: {"+keys+"}")); err != nil || pod.Runtime != want || pod.Warnings != nil {
			t.Errorf("%s: got %+v, %v", keys, pod, err)
		}
	}
	pod, err := Parse(podPath, []byte("runtime: {query: {memory_limit: 1GiB}, memory_limit: 2GiB}"))
	if err != nil || pod.Runtime.MemoryLimit != 1<<30 || len(pod.Warnings) != 1 {
		t.Errorf("both spellings gave %+v, %v", pod, err)
	}
}

func TestKeysWithoutEffectAreReported(t *testing.T) {
	for text, path := range map[string]string{
		"models: [{name: m, from: openai}]":                                   "models",
		"workers: [{name: w}]":                                                "workers",
		"runtime: {telemetry: {enabled: false}}":                              "runtime.telemetry",
		"runtime: {flight: {max_message_size: 1MiB}}":                         "runtime.flight",
		"runtime: {metrics: [{name: x}]}":                                     "runtime.metrics",
		"runtime: {ready_state: on_registration}":                             "runtime.ready_state",
		"runtime: {query: {spill_compression: zstd}}":                         "runtime.query.spill_compression",
		"runtime: {params: {url_tables: enabled}}":                            "runtime.params.url_tables",
		"runtime: {caching: {search_results: {enabled: true}}}":               "runtime.caching.search_results",
		"runtime: {task_history: {captured_plan: explain}}":                   "runtime.task_history.captured_plan",
		"runtime: {task_history: {min_plan_duration: 1s}}":                    "runtime.task_history.min_plan_duration",
		"catalogs: [{from: cayenne, name: c, dependsOn: [x]}]":                "catalogs[0].dependsOn",
		"catalogs: [{from: pg, name: c, dataset_params: {a: b}}]":             "catalogs[0].dataset_params",
		"datasets: [{from: 'file:x', name: x, embeddings: [{column: body}]}]": "datasets[0].embeddings",
	} {
		pod, err := Parse(podPath, []byte("\n"+text))
		if err != nil || len(pod.Warnings) != 1 || !strings.HasPrefix(pod.Warnings[0], podPath+":2: "+path+": it has no effect") {
			t.Errorf("%s: got %+v, %v", text, pod, err)
		}
	}
}

func TestMistakesAndSafeguardsStayErrors(t *testing.T) {
	for keys, want := range map[string]string{
		"telemetri: {enabled: false}":                `did you mean "telemetry"?`,
		"query: {memory_limt: 1GB}":                  `did you mean "memory_limit"?`,
		"query: {memory_limit: 1MB}":                 "less than 8MiB",
		"query: {timeout: 0}":                        "less than 1ms",
		"params: {cayenne_footer_cach_mb: 1}":        `did you mean "cayenne_footer_cache_mb"?`,
		"params: {footer_cache_mb: 1}":               `did you mean "cayenne_footer_cache_mb"?`,
		"authorization: {enabled: true}":             "not supported",
		"auth: {oidc: {issuer_url: x}}":              "not supported",
		"tls: {client_auth_mode: required}":          `"required" is not supported`,
		"task_history: {captured_context: redacted}": "not supported",
	} {
		if _, err := Parse(podPath, []byte("runtime: {"+keys+"}")); err == nil || !strings.HasPrefix(err.Error(), podPath+":1: runtime") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}

func TestCatalogByReference(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(dir+"/lake", 0o755), os.WriteFile(dir+"/lake/catalog.yaml", []byte("{from: cayenne, name: lake}"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if pod, err := Parse(dir+"/spicepod.yaml", []byte("catalogs: [{ref: lake}]")); err != nil || len(pod.Catalogs) != 1 || pod.Catalogs[0].Name != "lake" {
		t.Errorf("got %+v, %v", pod, err)
	}
}
