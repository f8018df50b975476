package spicepod

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

// anyStore, in a reference, stands for all stores, the last declared first.
const anyStore = "secrets"

var secretReference = regexp.MustCompile(`\$\{\s*([\w-]+)\s*:\s*([^}]*?)\s*\}`)

// secretStore is the process's environment and the dotenv files beneath it.
type secretStore struct {
	name string
	// file, if set, takes the place of .env and .env.local.
	file string
	// variables is nil until a secret is looked up.
	variables map[string]string
}

// secretStores reads the list "secrets" of a pod.
func (d *decoder) secretStores(pod value) []*secretStore {
	stores := []*secretStore{{name: "env"}}
	list, ok := pod.find("secrets")
	if !ok {
		return stores
	}
	for _, item := range d.list(list) {
		store := &secretStore{}
		d.mapping(item, fields{
			"from": func(v value) {
				if from, ok := d.text(v); ok && from != "env" {
					d.fail(v, `secret store %q is not supported; the only store is "env"`, from)
				}
			},
			"name":        func(v value) { store.name, _ = d.text(v) },
			"description": describesOnly,
			"params":      func(v value) { d.mapping(v, fields{"file_path": func(v value) { store.file = d.localPath(v) }}) },
		})
		d.require(item, "from", "name")
		stores = slices.Insert(stores, 0, store)
	}
	return stores
}

// secret reads a scalar and replaces its references. The result must stay out of errors.
func (d *decoder) secret(v value) (string, bool) {
	faults := len(d.errors)
	if !d.expect(v, scalar) {
		return "", false
	}
	text := secretReference.ReplaceAllStringFunc(v.text, func(reference string) string {
		parts := secretReference.FindStringSubmatch(reference)
		return d.lookUp(v, parts[1], parts[2])
	})
	if strings.Contains(secretReference.ReplaceAllString(v.text, ""), "${") {
		d.fail(v, "a secret reference must have the form ${store:NAME}")
	}
	return text, len(d.errors) == faults
}

func (d *decoder) lookUp(v value, storeName, key string) string {
	isDeclared, upper := false, strings.ToUpper(key)
	for _, store := range d.stores {
		if storeName != anyStore && storeName != store.name {
			continue
		}
		if isDeclared = true; store.variables == nil {
			d.load(v, store)
		}
		for _, name := range []string{"SPICE_" + key, key, "SPICE_" + upper, upper} {
			text, ok := os.LookupEnv(name)
			if !ok {
				text, ok = store.variables[name]
			}
			if ok && text == "" {
				d.fail(v, "secret %q is empty", key)
			}
			if ok {
				return text
			}
		}
	}
	if isDeclared {
		d.fail(v, "secret %q is not set in the environment or in a .env file", key)
	} else {
		d.fail(v, `secret store %q is not declared under "secrets"`, storeName)
	}
	return ""
}

func (d *decoder) filesOf(store *secretStore) []string {
	if store.file != "" {
		return []string{store.file}
	}
	return []string{d.absolute(".env"), d.absolute(".env.local")}
}

func (d *decoder) load(v value, store *secretStore) {
	store.variables = map[string]string{}
	for _, file := range d.filesOf(store) {
		text, err := os.ReadFile(file)
		if err != nil && (store.file != "" || !errors.Is(err, fs.ErrNotExist)) {
			d.fail(v, "%v", err)
		}
		variables, err := godotenv.UnmarshalBytes(text)
		if err != nil { // whose message quotes the file
			d.fail(v, "%s is not made of NAME=value lines", file)
		}
		maps.Copy(store.variables, variables)
	}
}

// withoutPath is for an error about a file whose name may be a secret, or a private key under the wrong key.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
