package spicepod

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pimento/sql/parse"
)

// DefaultSchema is where a dataset is, unless its name has a schema.
const DefaultSchema = "public"

// Dataset is a table whose rows come from elsewhere, or a view.
type Dataset struct {
	// Place is the file and the line that declare it, and Dir where its relative paths start.
	Place, Dir   string
	Schema, Name string
	Description  string
	// From is as written: ParamReader.From gives it with its secrets. Connector is its first part.
	From, Connector string
	// SQL is set in place of From for a view.
	SQL    string
	Access Access
	Params Params
	// Columns has what `columns` says of some of them.
	Columns                []DeclaredColumn
	TimeColumn, TimeFormat string
	// OnSchemaChange and UnsupportedTypeAction are as they are spelled in the pod.
	OnSchemaChange, UnsupportedTypeAction string
	// ReadsSourceUntilLoaded is any ready_state but on_load.
	ReadsSourceUntilLoaded bool
	// Replicates is replication.enabled, which write_mode: write_back needs.
	Replicates bool
	// Acceleration is nil for a dataset that is read in place.
	Acceleration *Acceleration
	// Digest differs between two loads of a pod if anything in the declaration does, its secrets included.
	Digest [sha256.Size]byte
	// isFromLiteral is set if another system has named the table, and so no part of From refers to a secret.
	isFromLiteral bool
}

// DeclaredColumn is an item of a dataset's `columns`. Type and Description may be empty.
type DeclaredColumn struct{ Name, Type, Description string }

// FollowsChanges reports whether the dataset has refresh_mode: changes.
func (d *Dataset) FollowsChanges() bool {
	return d.Acceleration != nil && d.Acceleration.RefreshMode == "changes"
}

// FullName returns the name as routes, metrics and logs show it.
func (d *Dataset) FullName() string {
	if d.Schema == DefaultSchema {
		return d.Name
	}
	return d.Schema + "." + d.Name
}

// SplitName reads a dataset's name as SQL would. It may have a schema, and before that the default database.
func SplitName(text string) (schema, name string, ok bool) {
	parts, ok := parse.SplitIdentifiers(text, '.')
	if len(parts) == 3 && (parts[0] == "spice" || parts[0] == "postgres") {
		parts = parts[1:]
	}
	switch {
	case !ok || slices.Contains(parts, ""):
	case len(parts) == 1:
		return DefaultSchema, parts[0], true
	case len(parts) == 2:
		return parts[0], parts[1], true
	}
	return "", "", false
}

// datasets reads `datasets` or `views` into the pod.
func (d *decoder) datasets(list value, pod *Pod, read func(*decoder, value) *Dataset, refName string) {
	for _, item := range d.list(list) {
		d.follow(item, refName, func(d *decoder, v value) {
			dataset := read(d, v)
			dataset.Place, dataset.Dir, dataset.Digest = fmt.Sprintf("%s:%d", d.file, v.line), d.dir, d.digest(v, dataset.SQL)
			if dataset.Name != "" && pod.Dataset(dataset.Schema, dataset.Name) != nil {
				d.fail(v, "%q is declared twice", dataset.FullName())
			}
			pod.Datasets = append(pod.Datasets, dataset)
		})
	}
}

// Dataset finds a dataset or a view, or returns nil.
func (p *Pod) Dataset(schema, name string) *Dataset {
	if i := slices.IndexFunc(p.Datasets, func(d *Dataset) bool { return d.Schema == schema && d.Name == name }); i >= 0 {
		return p.Datasets[i]
	}
	return nil
}

// sharedFields returns the readers of the keys that datasets and views both have.
func (d *decoder) sharedFields(v value, s *Dataset) fields {
	s.Params, s.TimeFormat, s.OnSchemaChange = d.params(value{&node{kind: null, line: v.line}, v.path + ".params"}), "timestamp", "block"
	return fields{
		"name":         func(v value) { s.Schema, s.Name = d.datasetName(v) },
		"description":  func(v value) { s.Description = v.text },
		"metadata":     describesOnly,
		"columns":      func(v value) { s.Columns = d.columns(v) },
		"params":       func(v value) { s.Params = d.params(v) },
		"ready_state":  func(v value) { s.ReadsSourceUntilLoaded = s.ReadsSourceUntilLoaded || d.readsSourceUntilLoaded(v) },
		"acceleration": func(v value) { d.acceleration(v, s) },
		"time_column":  func(v value) { s.TimeColumn, _ = d.text(v) },
		"time_format": func(v value) {
			s.TimeFormat = strings.ToLower(d.word(v, "timestamp", "timestamptz", "unix_seconds", "unix_millis", "unix_nanos", "ISO8601", "iso8601", "date"))
		},
	}
}

func (d *decoder) dataset(v value) *Dataset {
	s := &Dataset{}
	readers := d.sharedFields(v, s)
	if from, ok := v.find("from"); ok { // first, since it decides the default of refresh_mode
		d.from(from, s)
	}
	readers["from"] = readElsewhere
	readers["access"] = func(v value) { s.Access = Access(d.oneOf(v, accessNames[:ReadWriteCreate]...)) }
	readers["mode"] = readers["access"] // its old name
	readers["on_schema_change"] = func(v value) {
		s.OnSchemaChange = d.word(v, "block", "fail", "append_new_columns", "sync_all_columns", "drop_and_recreate")
	}
	readers["unsupported_type_action"] = func(v value) { s.UnsupportedTypeAction = d.word(v, TypeActions...) }
	readers["replication"] = func(v value) { d.mapping(v, fields{"enabled": func(v value) { s.Replicates = d.boolean(v) }}) }
	readers["metadata"] = d.fileColumns
	readers["metrics"] = describesOnly // none has to be asked for
	readers["invalid_type_action"] = readers["unsupported_type_action"]
	d.mapping(v, d.ignoring(readers, "time_partition_column", "time_partition_format", "embeddings", "vectors", "full_text_search",
		"dependsOn", "has_metadata_table", "check_availability", "check_availability_interval"))
	d.require(v, "from", "name")
	return s
}

// fileColumns warns of the keys of `metadata` that are more than notes to Spice, where they add a column about each row's file.
func (d *decoder) fileColumns(metadata value) {
	for _, key := range []string{"_location", "_last_modified", "_size"} {
		if v, found := metadata.find(key); found && v.text == "enabled" {
			d.warn(v, "it has no effect in Pimento, which adds no such column")
		}
	}
}

// TypeActions are the values of unsupported_type_action. The first is the default.
var TypeActions = []string{"error", "warn", "ignore", "string"}

func (d *decoder) view(v value) *Dataset {
	s := &Dataset{}
	readers := d.sharedFields(v, s)
	readers["sql"] = func(v value) { s.SQL, _ = d.text(v) }
	readers["sql_ref"] = func(v value) { s.SQL = string(d.read(v, d.localPath(v))) }
	d.mapping(v, d.ignoring(readers, "dependsOn", "vectors"))
	if d.require(v, "name"); v.kind != mapping {
		return s
	} else if v.has("sql") == v.has("sql_ref") {
		d.fail(v, `a view needs one of "sql" and "sql_ref"`)
	} else if strings.TrimSpace(s.SQL) == "" {
		d.fail(v, "the view's query is empty")
	}
	return s
}

var longName = regexp.MustCompile(`[^."]{64,}`)

func (d *decoder) datasetName(v value) (schema, name string) {
	text, isText := d.text(v)
	schema, name, ok := SplitName(text)
	if isText && !ok {
		d.fail(v, "%q is not of the form table or schema.table", text)
	} else if long := longName.FindString(text); long != "" {
		d.fail(v, "name %q is longer than %d bytes", long, maxNameLength)
	}
	return schema, name
}

var fromForm = regexp.MustCompile(`(?s)^([\w.-]+)(?:://|:|/|$)(.*)$`)

func (d *decoder) from(v value, s *Dataset) {
	if !d.expect(v, scalar) {
		return
	} else if match := fromForm.FindStringSubmatch(v.text); match != nil {
		s.From, s.Connector = v.text, strings.ToLower(match[1])
	} else {
		d.fail(v, "expected connector:path")
	}
}

func (d *decoder) readsSourceUntilLoaded(v value) bool {
	return d.oneOf(v, "on_load", "on_registration", "on_schema_resolved") > 0
}

func (d *decoder) columns(list value) (columns []DeclaredColumn) {
	for _, item := range d.list(list) {
		var c DeclaredColumn
		d.mapping(item, d.ignoring(fields{
			"name":        func(v value) { c.Name = d.name(v) },
			"type":        func(v value) { c.Type, _ = d.text(v) },
			"description": func(v value) { c.Description = v.text },
			"metadata":    describesOnly,
		}, "nullable", "embeddings", "full_text_search"))
		d.require(item, "name")
		columns = append(columns, c)
	}
	return columns
}

// word is oneOf for a caller that wants the text.
func (d *decoder) word(v value, choices ...string) string { return choices[d.oneOf(v, choices...)] }

// ignoring adds to readers the keys of Spice's that have no effect here, and get a warning.
func (d *decoder) ignoring(readers fields, keys ...string) fields {
	for _, key := range keys {
		readers[key] = func(v value) {
			if !v.isEmpty() {
				d.warn(v, "it has no effect in Pimento")
			}
		}
	}
	return readers
}

func (d *decoder) warn(v value, message string) {
	d.warnings = append(d.warnings, fmt.Sprintf("%s:%d: %s: %s", d.file, v.line, v.path, message))
}
