package manual

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"pimento/catalog/source"
	_ "pimento/catalog/source/bigquery"
	_ "pimento/catalog/source/cdc"
	_ "pimento/catalog/source/columnar/parquet"
	_ "pimento/catalog/source/columnar/vortexfile"
	_ "pimento/catalog/source/dynamodb"
	_ "pimento/catalog/source/files/text"
	_ "pimento/catalog/source/iceberg"
	_ "pimento/catalog/source/kafka"
	_ "pimento/catalog/source/mongodb"
	_ "pimento/catalog/source/mysql"
	_ "pimento/catalog/source/postgres"
	_ "pimento/catalog/source/s3"
	_ "pimento/catalog/source/web"
	"pimento/catalog/spicepod"
)

var secretReference = regexp.MustCompile(`\$\{\w+:(\w+)\}`)

// standInKey has the form of a Google service account's key. Nothing is signed with it.
const standInKey = `{"type": "service_account", "project_id": "my-project", "client_email": "a@example.com", "private_key": "none"}`

// homeFor returns a directory with the secrets and the key files that examples name.
func homeFor(t *testing.T, examples string) string {
	public, private, _ := ed25519.GenerateKey(nil)
	certificate := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	home, contents := t.TempDir(), map[string]string{
		"cert.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, certificate, certificate, public, private))})),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})),
		"key.json": standInKey,
	}
	for _, reference := range secretReference.FindAllStringSubmatch(examples, -1) {
		value := "secret-" + reference[1]
		if strings.HasPrefix(reference[1], "BIGQUERY") {
			value = standInKey
		}
		contents[".env"] += fmt.Sprintf("%s='%s'\n", reference[1], value)
	}
	for name, text := range contents {
		write(t, filepath.Join(home, name), text)
	}
	return home
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkYAML takes a spicepod, or some keys of a dataset or of its acceleration.
func checkYAML(home, text string) error {
	const dataset = "datasets:\n  - from: file:rows.csv\n    name: rows\n"
	nested := func(indent string) string { return indent + strings.ReplaceAll(text, "\n", "\n"+indent) }
	asPod := checkPod(home, text)
	if asPod == nil || checkPod(home, dataset+nested("    ")) == nil || checkPod(home, dataset+"    acceleration:\n"+nested("      ")) == nil {
		return nil
	}
	return asPod
}

// checkPod also has each connector read its parameters, which reaches no source. A warning is a fault.
func checkPod(home, text string) error {
	pod, err := spicepod.Parse(filepath.Join(home, "spicepod.yaml"), []byte(text))
	if err != nil {
		return err
	}
	warnings := pod.Warnings
	for _, c := range pod.RemoteCatalogs {
		open, params := source.FindCatalog(c.Template.Connector), c.Template.Params.Reader()
		if open == nil {
			return fmt.Errorf("%s provides no catalogs", c.Template.Connector)
		}
		catalog, err := open(&c.Template, params)
		if err := cmp.Or(params.Err(), err); err != nil {
			return err
		}
		catalog.Close()
		warnings = append(warnings, params.Warnings()...)
	}
	for _, d := range pod.Datasets {
		params := d.Params.Reader()
		if err := openSource(d, params); err != nil {
			return err
		}
		if warnings = append(warnings, params.Warnings()...); d.Acceleration == nil {
			continue
		}
		params = d.Acceleration.Params.Reader()
		if readAcceleration(d, params); params.Err() != nil {
			return params.Err()
		}
		warnings = append(warnings, params.Warnings()...)
	}
	if len(warnings) > 0 {
		return errors.New(strings.Join(warnings, "\n"))
	}
	return nil
}

func openSource(d *spicepod.Dataset, params *spicepod.ParamReader) error {
	if d.SQL != "" || d.Connector == "localpod" {
		return nil
	}
	open, err := source.Find(d.Connector)
	if err != nil {
		return err
	}
	opened, err := open(d, params)
	if err = cmp.Or(params.Err(), err); err == nil {
		opened.Close()
	}
	return err
}

// refreshKeys has the words that engine/refresh quotes. It reads its keys only on the way to a source.
var refreshKeys = sync.OnceValue(func() (keys []string) {
	for _, path := range must(filepath.Glob(root + "/engine/refresh/*.go")) {
		for _, quoted := range regexp.MustCompile(`"([a-z]+_[a-z_]+)"`).FindAllSubmatch(must(os.ReadFile(path)), -1) {
			keys = append(keys, string(quoted[1]))
		}
	}
	return keys
})

func readAcceleration(d *spicepod.Dataset, params *spicepod.ParamReader) {
	d.ReadStorage(params)
	d.ReadEmbeddedFile(params)
	for _, key := range refreshKeys() {
		params.Text(key, "")
	}
}
