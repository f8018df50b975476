package spicepod

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// RemoteCatalog is another system's database, whose tables are datasets of a database here.
type RemoteCatalog struct {
	// Template is what its datasets share. Its Name is the catalog's.
	Template Dataset
	// Include and Exclude are globs over schema.table.
	Include, Exclude []string
}

// catalogConnectors has the connector for each of Spice's spellings of a provider.
var catalogConnectors = map[string]string{"postgres": "postgres", "postgresql": "postgres", "pg": "postgres", "iceberg": "iceberg"}

// catalogConnector returns the connector of an item of `catalogs`, or "" if it names no other system.
func catalogConnector(item value) string {
	from, ok := item.find("from")
	if !ok {
		return ""
	}
	provider, _, _ := strings.Cut(from.text, ":")
	return catalogConnectors[provider]
}

func (d *decoder) remoteCatalog(v value, connector string) *RemoteCatalog {
	c := &RemoteCatalog{Template: Dataset{Place: fmt.Sprintf("%s:%d", d.file, v.line), Dir: d.dir, Digest: d.digest(v, ""), Connector: connector,
		Params: d.params(value{&node{kind: null, line: v.line}, v.path + ".params"}), OnSchemaChange: "drop_and_recreate", UnsupportedTypeAction: "string"}}
	t := &c.Template
	d.mapping(v, d.ignoring(fields{
		"from":         func(v value) { t.From = v.text },
		"name":         func(v value) { t.Name = d.name(v) },
		"include":      func(v value) { c.Include = d.globs(v) },
		"exclude":      func(v value) { c.Exclude = d.globs(v) },
		"access":       func(v value) { t.Access = Access(d.oneOf(v, accessNames[:ReadWriteCreate]...)) },
		"params":       func(v value) { t.Params = d.params(v) },
		"acceleration": func(v value) { d.acceleration(v, t) },
		"description":  describesOnly,
		"metadata":     describesOnly,
		"metrics":      describesOnly,
	}, "dataset_params", "dependsOn"))
	if d.require(v, "name"); slices.Contains([]string{"postgres", "spice", "template0", "template1"}, t.Name) {
		d.fail(v, "%q is the name of one of the server's own databases", t.Name)
	} else if t.Acceleration != nil && t.Acceleration.WritesBack {
		d.fail(v, "write_mode: write_back is not supported on a catalog; declare the tables that need it as datasets")
	}
	return c
}

// Federated is Dataset without the catalog's acceleration.
func (c *RemoteCatalog) Federated(schema, table, from string) *Dataset {
	d := c.Dataset(schema, table, from)
	if d != nil {
		d.Acceleration, d.Digest = nil, sha256.Sum256(d.Digest[:])
	}
	return d
}

// Dataset returns that of one of the catalog's tables, which from names, or nil if the catalog leaves it out.
func (c *RemoteCatalog) Dataset(schema, table, from string) *Dataset {
	if !(&Catalog{Include: c.Include}).Includes(schema, table) || c.Exclude != nil && (&Catalog{Include: c.Exclude}).Includes(schema, table) {
		return nil
	}
	d := c.Template
	d.Schema, d.Name, d.From, d.isFromLiteral, d.Digest = schema, table, from, true, sha256.Sum256(append(d.Digest[:], from...))
	return &d
}
