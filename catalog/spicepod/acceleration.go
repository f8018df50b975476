package spicepod

import (
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Acceleration describes a dataset's local copy. Words are as they are spelled in the pod, and a duration of 0 is not given.
type Acceleration struct {
	Engine, Mode, RefreshMode string
	Params                    Params

	CheckInterval time.Duration
	// Cron is nil unless refresh_cron is given.
	Cron                      cron.Schedule
	RefreshSQL                string
	DataWindow, AppendOverlap time.Duration
	// Jitter is the most by which a refresh is put off.
	Jitter             time.Duration
	RefreshesOnStartup bool
	NoRetry            bool
	// UsesSource is on_zero_results: use_source.
	UsesSource bool
	// MaxRetries is 0 for no limit.
	MaxRetries int64

	// RetentionInterval is 0 unless retention is checked.
	RetentionInterval, RetentionPeriod time.Duration
	RetentionSQL                       string

	// WritesBack is write_mode: write_back.
	WritesBack bool

	PrimaryKey  []string
	OnConflict  []KeyRule
	Indexes     []KeyRule
	PartitionBy []string

	MaintainedAggregates []MaintainedAggregate
}

// KeyRule is an entry of on_conflict or indexes.
type KeyRule struct {
	Columns []string
	Rule    string
}

// placeKeys name a place for files, and so imply mode: file.
var placeKeys = []string{"cayenne_file_path", "cayenne_s3_zone_ids", "cayenne_datalake_location", "sqlite_file", "duckdb_file"}

var cronParser = cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)

func (d *decoder) acceleration(section value, s *Dataset) {
	if section.kind == null {
		return
	}
	a := &Acceleration{Engine: "arrow", RefreshMode: "full", Params: d.params(value{&node{kind: null, line: section.line}, section.path + ".params"})}
	if s.Connector == "debezium" || s.Connector == "cdc" {
		a.RefreshMode = "changes"
	}
	enabled, jitters, checksRetention := true, false, false
	text := func(to *string) func(value) { return func(v value) { *to, _ = d.text(v) } }
	duration := func(to *time.Duration) func(value) { return func(v value) { *to = d.duration(v) } }
	d.mapping(section, d.ignoring(fields{
		"enabled":                    func(v value) { enabled = d.boolean(v) },
		"engine":                     func(v value) { a.Engine = d.word(v, "arrow", "cayenne", "duckdb", "sqlite", "turso", "postgres") },
		"mode":                       func(v value) { a.Mode = d.word(v, "memory", "file", "file_create", "file_update") },
		"refresh_mode":               func(v value) { a.RefreshMode = d.word(v, "full", "append", "changes", "caching", "snapshot") },
		"params":                     func(v value) { a.Params = d.params(v) },
		"ready_state":                func(v value) { s.ReadsSourceUntilLoaded = d.readsSourceUntilLoaded(v) },
		"refresh_check_interval":     duration(&a.CheckInterval),
		"refresh_cron":               func(v value) { a.Cron = d.cron(v) },
		"refresh_sql":                text(&a.RefreshSQL),
		"refresh_data_window":        duration(&a.DataWindow),
		"refresh_append_overlap":     duration(&a.AppendOverlap),
		"refresh_on_startup":         func(v value) { a.RefreshesOnStartup = d.oneOf(v, "auto", "always") == 1 },
		"refresh_retry_enabled":      func(v value) { a.NoRetry = !d.boolean(v) },
		"refresh_retry_max_attempts": func(v value) { a.MaxRetries = d.integer(v, 1, 1<<31) },
		"refresh_jitter_enabled":     func(v value) { jitters = d.boolean(v) },
		"refresh_jitter_max":         duration(&a.Jitter),
		"retention_check_enabled":    func(v value) { checksRetention = d.boolean(v) },
		"retention_check_interval":   duration(&a.RetentionInterval),
		"retention_period":           duration(&a.RetentionPeriod),
		"retention_sql":              text(&a.RetentionSQL),
		"primary_key":                func(v value) { a.PrimaryKey = d.key(v) },
		"on_conflict": func(v value) {
			a.OnConflict = d.keyRules(v, "drop", "upsert", "upsert_dedup", "upsert_dedup_by_row_id")
		},
		"indexes":      func(v value) { a.Indexes = d.keyRules(v, "enabled", "unique") },
		"partition_by": func(v value) { a.PartitionBy = d.partitionBy(v) },

		"maintained_aggregates": func(v value) { a.MaintainedAggregates = d.maintainedAggregates(v) },

		"on_zero_results": func(v value) { a.UsesSource = d.oneOf(v, "return_empty", "use_source") == 1 },
		"write_mode":      func(v value) { a.WritesBack = d.oneOf(v, "write_through", "write_back") == 1 },
	}, "snapshots", "snapshots_trigger", "snapshots_trigger_threshold", "snapshots_compaction", "snapshots_creation_policy",
		"snapshots_reset_expiry_on_load", "storage_profile"))
	if a.RefreshMode == "changes" && enabled {
		d.dropSchedule(section, a)
		checksRetention = checksRetention && a.RetentionSQL != ""
	}
	if !jitters {
		a.Jitter = 0
	} else if a.Jitter == 0 {
		a.Jitter = a.CheckInterval / 10
	}
	switch {
	case !enabled:
		return
	case a.Cron != nil && a.CheckInterval > 0:
		d.fail(section, "refresh_cron and refresh_check_interval cannot be used together")
	case checksRetention && (a.RetentionInterval == 0 || a.RetentionPeriod == 0 && a.RetentionSQL == ""):
		d.fail(section, "retention_check_enabled needs retention_check_interval, and retention_period or retention_sql")
	case !checksRetention:
		a.RetentionInterval = 0
	}
	if a.Mode == "" && slices.ContainsFunc(placeKeys, a.Params.Has) {
		a.Mode = "file"
	} else if a.Mode == "" {
		a.Mode = "memory"
	}
	s.Acceleration = a
}

// dropSchedule warns of the keys that do not apply to a copy which follows a change stream, and undoes them.
func (d *decoder) dropSchedule(section value, a *Acceleration) {
	for _, key := range []string{"refresh_check_interval", "refresh_cron", "refresh_data_window", "refresh_append_overlap", "retention_period"} {
		if v, found := section.find(key); found {
			d.warn(v, "it does not apply with refresh_mode: changes, in which the copy follows its source row for row")
		}
	}
	a.CheckInterval, a.Cron, a.DataWindow, a.AppendOverlap, a.RetentionPeriod = 0, nil, 0, 0, 0
}

func (d *decoder) cron(v value) cron.Schedule {
	text, ok := d.text(v)
	if strings.Contains(text, "TZ=") && !strings.Contains(text, " ") { // the parser panics on it
		text += " "
	}
	schedule, err := cronParser.Parse(text)
	if ok && err != nil {
		d.fail(v, "%q is not a cron expression: %v", text, err)
	} else if ok && schedule.Next(time.Now()).IsZero() {
		d.fail(v, "%q names no time to come", text)
	}
	return schedule
}

// SplitKey reads `a`, `a, b` or `(a, b)`. A name in double quotes may hold any character.
func SplitKey(text string) (columns []string, ok bool) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		text = text[1 : len(text)-1]
	}
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		if i < len(text) && (quoted || text[i] != ',') {
			quoted = quoted != (text[i] == '"')
			continue
		}
		name := strings.TrimSpace(text[start:i])
		if len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		if name == "" || quoted {
			return nil, false
		}
		columns, start = append(columns, name), i+1
	}
	return columns, true
}

func (d *decoder) key(v value) (columns []string) {
	if v.kind == sequence {
		for _, item := range d.list(v) {
			columns = append(columns, d.name(item))
		}
		return columns
	}
	text, isText := d.text(v)
	columns, ok := SplitKey(text)
	if isText && !ok {
		d.fail(v, "%q is not a column or a list of columns, such as (a, b)", text)
	}
	return columns
}

func (d *decoder) keyRules(v value, rules ...string) (list []KeyRule) {
	if v.kind == null || !d.expect(v, mapping) {
		return nil
	}
	for _, e := range v.entries {
		list = append(list, KeyRule{d.key(value{&node{kind: scalar, line: e.line, text: e.key}, v.path}), d.word(v.child(e), rules...)})
	}
	return list
}

func (d *decoder) partitionBy(v value) (expressions []string) {
	items := []value{v}
	if v.kind != scalar {
		items = d.list(v)
	}
	for _, item := range items {
		if item.kind == mapping && len(item.entries) == 1 {
			item = item.child(item.entries[0])
		}
		text, _ := d.text(item)
		expressions = append(expressions, text)
	}
	return expressions
}
