package refresh

import (
	"cmp"
	"fmt"
	"slices"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// copySettings is what acceleration.params says.
type copySettings struct {
	clusterBy, sortBy     []string
	watchesFiles          bool
	unsupportedTypeAction string
	storage               spicepod.Storage
	// file is the database of an embedded engine, if the dataset names it.
	file string
	// These matter only to a copy that follows a stream.
	syncsEach bool
	goals     spicepod.Goals
}

// readCopySettings also refuses the settings of an acceleration that cannot work.
func (d *dataset) readCopySettings(params *spicepod.ParamReader, goals spicepod.Goals) error {
	a := d.Acceleration
	columns := func(key string) []string {
		text := params.Text(key, "")
		list, ok := spicepod.SplitKey(text)
		if !ok && text != "" {
			params.Fail(key, "%q is not a list of columns", text)
		}
		return list
	}
	d.copy = copySettings{clusterBy: columns("cayenne_cluster_by"), sortBy: append(columns("cayenne_sort_columns"), columns("sort_columns")...),
		watchesFiles: params.Bool("file_watcher", false), unsupportedTypeAction: params.OneOf("cayenne_unsupported_type_action", spicepod.TypeActions...)}
	if d.copy.clusterBy != nil && d.copy.sortBy != nil {
		params.Fail("cayenne_cluster_by", "it cannot be used with cayenne_sort_columns; remove cayenne_sort_columns to keep the cluster key")
	}
	if params.Has("cayenne_datalake_clustering_columns") {
		params.Fail("cayenne_datalake_clustering_columns", "it has been replaced; rename it to cayenne_cluster_by")
	}
	if _, ok := d.source.(source.Watched); d.copy.watchesFiles && !ok {
		params.Fail("file_watcher", "only a file source can be watched")
	}
	if d.copy.storage, d.copy.file = d.ReadStorage(params), d.ReadEmbeddedFile(params); d.manager.engine.Stores().Restored().IgnoresPlaces {
		d.copy.storage, d.copy.file = spicepod.Storage{TargetFileSize: d.copy.storage.TargetFileSize}, ""
	}
	params.Ignore("cayenne_compression_strategy", "cayenne_footer_cache_mb", "cayenne_segment_cache_mb")
	_, followsStream := d.source.(source.OnlyStreaming)
	if followsStream = followsStream || d.FollowsChanges(); followsStream {
		d.copy.syncsEach, d.copy.goals = params.OneOf("cayenne_cdc_durability", "memory", "file") == "file", params.Goals(goals)
		params.OneOf("cayenne_tuning", "auto", "adaptive") // goals count under either
	} else {
		params.Ignore("cayenne_tuning", "cayenne_goal_freshness", "cayenne_goal_replication_lag", "cayenne_goal_query_latency", "cayenne_cdc_durability")
	}
	switch {
	case a.Engine != "arrow" && a.Engine != "cayenne" && !d.isEmbedded():
		return pgerror.Unsupported(`the acceleration engine "%s"`, a.Engine)
	case d.isEmbedded() && (a.PartitionBy != nil || d.copy.clusterBy != nil):
		return pgerror.Unsupported(`partition_by or cayenne_cluster_by on the engine %s`, a.Engine).WithHint("Use engine: cayenne.")
	case d.TimeColumn == "" && a.DataWindow+a.RetentionPeriod+a.AppendOverlap > 0:
		return fmt.Errorf("%s: refresh_data_window, refresh_append_overlap and retention_period need a time_column", d.Place)
	case len(a.OnConflict) > 1 && slices.ContainsFunc(a.OnConflict, func(r spicepod.KeyRule) bool { return r.Rule != "drop" }):
		return fmt.Errorf("%s: on_conflict may have several keys only if all are drop", d.Place)
	}
	for _, expression := range a.PartitionBy {
		if _, err := parse.Expr(expression); err != nil {
			return fmt.Errorf("%s: partition_by: %s", d.Place, describe(err))
		}
	}
	_, err := d.retentionStatement()
	if followsStream {
		return cmp.Or(err, d.checkOverride(Override{SQL: a.RefreshSQL}))
	}
	return cmp.Or(err, d.checkOverride(Override{SQL: a.RefreshSQL, Mode: a.RefreshMode}))
}

func (d *dataset) checkOverride(override Override) error {
	switch mode := override.Mode; {
	case mode == "append" && d.TimeColumn == "":
		return pgerror.New(pgerror.InvalidParameterValue, "refresh_mode: append needs a time_column")
	case mode != "" && mode != "full" && mode != "append":
		return pgerror.Unsupported(`refresh_mode "%s"`, mode)
	case override.SQL == "":
		return nil
	}
	statement, err := loneSelect("refresh_sql", override.SQL)
	if err != nil {
		return err
	}
	// It runs with the server's privileges, so it may read nothing but its source.
	read := relationsIn(statement.Node)
	if len(read) == 0 || slices.ContainsFunc(read, func(name relationName) bool { return !name.means(d.name) }) {
		return pgerror.New(pgerror.InvalidParameterValue, `refresh_sql must read "%s" and no other table`, d.FullName())
	}
	return nil
}
