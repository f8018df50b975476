package spicepod

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pimento/storage/objstore"
)

const (
	// DefaultTargetFileSize is the size in bytes that a catalog's files aim for.
	DefaultTargetFileSize = 128 << 20
	maxTargetFileSizeMB   = 1 << 20
	// maxNameLength is PostgreSQL's: SQL cuts longer names, and so cannot reach them.
	maxNameLength = 63
)

// Access is what SQL may do to a catalog. Each level allows those before it.
type Access uint8

// The levels of access.
const (
	Read            Access = iota // queries
	ReadWrite                     // also changes to rows
	ReadWriteCreate               // also DDL
)

var accessNames = []string{Read: "read", ReadWrite: "read_write", ReadWriteCreate: "read_write_create"}

// String returns the level as a spicepod spells it.
func (a Access) String() string { return accessNames[a] }

// Catalog is a Cayenne catalog, which clients see as a database.
type Catalog struct {
	Name    string
	Include []string // globs over schema.table; none means every table
	Access  Access

	DataDir        string // for Vortex files; "" leaves it to the server
	MetadataDir    string // for the metastore; "" leaves it to the server
	TargetFileSize int64  // in bytes
	// Remote, if set, holds the files in place of DataDir.
	Remote   *objstore.Remote
	Datalake *Datalake
	// Metastore names the engine, or is "" for SQLite.
	Metastore string
	Tuning
}

// Includes reports whether the catalog shows the table.
func (c *Catalog) Includes(schema, table string) bool {
	// To the matcher a slash divides a path. In a name it is a plain character.
	plain := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	return len(c.Include) == 0 || slices.ContainsFunc(c.Include, func(glob string) bool {
		return doublestar.MatchUnvalidated(plain(glob), plain(schema+"."+table))
	})
}

func (d *decoder) catalogs(list value, pod *Pod) {
	var names []string
	read := func(d *decoder, item value) {
		var name string
		if connector := catalogConnector(item); connector != "" {
			remote := d.remoteCatalog(item, connector)
			name, pod.RemoteCatalogs = remote.Template.Name, append(pod.RemoteCatalogs, remote)
		} else {
			local := d.catalog(item)
			name, pod.Catalogs, pod.Startup = local.Name, append(pod.Catalogs, local), d.digest(item, string(pod.Startup[:]))
		}
		if name != "" && slices.Contains(names, name) {
			d.fail(item, "catalog %q is declared twice", name)
		}
		names = append(names, name)
	}
	for _, item := range d.list(list) {
		d.follow(item, "catalog", read)
	}
}

func (d *decoder) catalog(v value) Catalog {
	c := Catalog{Access: ReadWriteCreate, TargetFileSize: DefaultTargetFileSize}
	d.mapping(v, d.ignoring(fields{
		"from":        d.provider,
		"name":        func(v value) { c.Name = d.name(v) },
		"include":     func(v value) { c.Include = d.globs(v) },
		"access":      func(v value) { c.Access = Access(d.oneOf(v, accessNames...)) },
		"params":      func(v value) { d.cayenneParams(v, &c) },
		"description": describesOnly,
		"metadata":    describesOnly,
	}, "dataset_params", "dependsOn", "metrics", "acceleration"), "exclude")
	d.require(v, "from", "name")
	d.catalogStorage(v, &c)
	return c
}

func (d *decoder) provider(v value) {
	if from, ok := d.text(v); ok && from != "cayenne" {
		d.fail(v, `catalog provider %q is not supported; the providers are "cayenne", "iceberg" and "postgres"`, from)
	}
}

func (d *decoder) cayenneParams(v value, c *Catalog) {
	d.mapping(v, d.withTuning(&c.Tuning, withStorage(fields{
		"cayenne_data_dir":     func(v value) { c.DataDir = d.localPath(v) },
		"cayenne_metadata_dir": func(v value) { c.MetadataDir = d.localPath(v) },
		"cayenne_target_file_size_mb": func(v value) {
			if v.text != "auto" {
				c.TargetFileSize = d.integer(v, 1, maxTargetFileSizeMB) << 20
			}
		},
		// Cayenne stores every type that a table can have, so no action is ever taken.
		"cayenne_unsupported_type_action": func(v value) { d.oneOf(v, TypeActions...) },
	})))
}

func (d *decoder) name(v value) string {
	name, _ := d.text(v)
	if len(name) > maxNameLength {
		d.fail(v, "name %q is longer than %d bytes", name, maxNameLength)
	}
	return name
}

func (d *decoder) globs(list value) []string {
	var globs []string
	for _, item := range d.list(list) {
		glob, _ := d.text(item)
		if !doublestar.ValidatePattern(glob) {
			d.fail(item, "%q is not a valid glob pattern", glob)
		}
		globs = append(globs, glob)
	}
	return globs
}
