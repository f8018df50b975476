package spicepod

import (
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Pod is a spicepod. The zero value declares nothing.
type Pod struct {
	Name           string
	Catalogs       []Catalog
	RemoteCatalogs []*RemoteCatalog
	// Datasets has the views too.
	Datasets []*Dataset
	Runtime  Runtime
	// Tuning is from runtime.params.
	Tuning       Tuning
	ResultsCache ResultsCache
	TaskHistory  TaskHistory
	APIKeys      []APIKey
	// Certificate is from runtime.tls, or nil.
	Certificate *tls.Certificate
	// AllowedOrigins is from runtime.cors, in lower case.
	AllowedOrigins []string
	Origin
}

// Origin is what is known of a pod's text.
type Origin struct {
	// Warnings names the keys that have no effect, each with its place.
	Warnings []string
	// Files has the pod's own file, and then those that it reads. Version is their FilesVersion from before they were read.
	Files   []string
	Version string
	// SecretFiles has the files of secrets and private keys that it would read.
	SecretFiles []string
	// Startup is a digest of the sections that are read only at start.
	Startup [sha256.Size]byte
}

// Find returns the path of the spicepod in dir, or "" if it has none.
func Find(dir string) (string, error) {
	for _, name := range []string{"spicepod.yaml", "spicepod.yml"} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, err
		}
	}
	return "", nil
}

// Load reads the spicepod at path, which may also be the directory that has it.
func Load(path string) (*Pod, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		dir := path
		if path, err = Find(dir); err != nil {
			return nil, err
		} else if path == "" {
			return nil, fmt.Errorf("the directory %s has no spicepod.yaml", dir)
		}
	}
	version := fileVersion(path)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseVersion(path, text, version)
}

// Parse reads a spicepod from text. Errors name path, and relative paths in
// the pod start from its directory.
func Parse(path string, text []byte) (*Pod, error) { return parseVersion(path, text, "") }

func parseVersion(path string, text []byte, version string) (*Pod, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	d := &decoder{file: path, dir: dir, files: []string{path}, versions: version}
	pod := d.pod(value{node: d.parse(text)})
	if len(d.errors) > 0 {
		return nil, errors.Join(d.errors...)
	}
	pod.Warnings, pod.Files, pod.Version, pod.SecretFiles = d.warnings, d.files, d.versions, d.secretFiles(pod)
	return pod, nil
}

func (d *decoder) pod(v value) *Pod {
	var pod Pod
	if name, ok := v.find("name"); ok {
		d.podName = name.text
	}
	d.stores = d.secretStores(v)
	for _, store := range d.stores {
		for _, file := range d.filesOf(store) {
			d.watch(file)
		}
	}
	atStart := func(v value) { pod.Startup = d.digest(v, string(pod.Startup[:])) }
	d.mapping(v, d.ignoring(fields{
		"version":  func(v value) { d.oneOf(v, "v1", "v1beta1", "v2") },
		"kind":     func(v value) { d.oneOf(v, "Spicepod") },
		"name":     func(v value) { pod.Name, _ = d.text(v) },
		"metadata": describesOnly,
		"secrets":  readElsewhere,
		"runtime":  func(v value) { d.runtime(v, &pod); atStart(v) },
		"catalogs": func(v value) { d.catalogs(v, &pod) },
		"datasets": func(v value) { d.datasets(v, &pod, (*decoder).dataset, "dataset") },
		"views":    func(v value) { d.datasets(v, &pod, (*decoder).view, "view") },
	}, "dependencies", "extensions", "management", "snapshots", "models", "embeddings", "rerankers", "tools", "functions", "workers", "evals"))
	d.checkStorage(&pod)
	return &pod
}

// describesOnly accepts a key that is a note to people and has no behaviour.
func describesOnly(value) {}

// readElsewhere accepts a key that is read out of the file's order, because others depend on it or it on them.
func readElsewhere(value) {}
