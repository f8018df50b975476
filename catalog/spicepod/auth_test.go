package spicepod

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestKeysAndSecrets(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{".env": "POD_A=env\nPOD_B=env\nPOD_C=env\n", ".env.local": "POD_B='local'\nPOD_C=local\n", "other": "SPICE_POD_A=other"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("POD_C", "process")
	pod, err := Parse(filepath.Join(dir, "spicepod.yaml"), []byte(`
runtime:
  tls: {enabled: false, key_file: absent}
  cors: {enabled: true}
  auth:
    api_key:
      keys: ['${env:POD_A}', 'x-${ env:pod_b }:ro', '${env:POD_C}:rw', '${secrets:POD_A}']
secrets:
  - {from: env, name: last, params: {file_path: other}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := []APIKey{{"env", false}, {"x-local", false}, {"process", true}, {"other", false}}
	if !slices.Equal(pod.APIKeys, want) || pod.Certificate != nil || !slices.Equal(pod.AllowedOrigins, []string{"*"}) {
		t.Errorf("got %+v", pod)
	}
}

func TestAccessErrorsShowNoSecret(t *testing.T) {
	t.Setenv("POD_KEY", "hunter2")
	for runtime, want := range map[string]string{
		`auth: {api-key: {enabled: true}}`:                               "must list a key",
		`auth: {api-key: {keys: [':rw']}}`:                               "from 1 to",
		`auth: {api-key: {keys: ['${env:POD_KEY} ']}}`:                   "printable ASCII",
		`auth: {api-key: {keys: [hunter2, 'hunter2:rw']}}`:               "both",
		`auth: {api-key: {keys: ['${env:POD_ABSENT}:rw']}}`:              `"POD_ABSENT" is not set`,
		`auth: {api-key: {keys: ['${vault:POD_KEY}']}}`:                  `"vault" is not declared`,
		`auth: {api-key: {keys: ['${hunter2}']}}`:                        "${store:NAME}",
		`tls: {certificate: '${env:POD_KEY}', key: hunter2}`:             "PEM",
		`tls: {certificate: x, key_file: '${env:POD_KEY}'}`:              "no such file",
		`tls: {key: hunter2}`:                                            `either "certificate"`,
		`cors: {enabled: true, allowed_origins: ['https://a.example/']}`: "origin",
	} {
		_, err := Parse(podPath, []byte("runtime: {"+runtime+"}"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", runtime, err, want)
		}
	}
}
