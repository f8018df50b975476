package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"path/filepath"
	"slices"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/catalog/system"
	"pimento/engine/cluster"
	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/datetime"
	stored "pimento/storage/cayenne/table"
)

// Schedule makes the engine a cluster's scheduler, before it has any session. The caller has the result Serve.
func (e *Engine) Schedule(settings spicepod.Scheduler, config *tls.Config) *cluster.Scheduler {
	e.scheduler = cluster.NewScheduler(cluster.SchedulerConfig{Scheduler: settings, TLS: config, StateFile: filepath.Join(e.dataDir, "cluster.json"),
		Discover: e.discoverPartitions, Memory: e.memory, SpillDir: e.spillDir, Log: e.log})
	return e.scheduler
}

// ClusterStatus returns nil unless the engine is a scheduler.
func (e *Engine) ClusterStatus() *cluster.Status {
	if e.scheduler == nil {
		return nil
	}
	return new(e.scheduler.Status())
}

// isAssigned reports whether executors have a table's partitions.
func isAssigned(table *catalog.Table, version *stored.Version) bool {
	return pushdown.IsShared(table) && (table.PartitionBy != nil || version.Statistics().Rows >= pushdown.MinGatheredRows)
}

func (e *Engine) discoverPartitions(ctx context.Context) (partitions []cluster.Partition, _ error) {
	t := e.stores.Begin(0)
	defer t.Rollback()
	for table := range t.StoredTables {
		version, err := t.Stored(table)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		} else if !isAssigned(table, version) {
			continue
		}
		distribution := table.Distribution()
		for _, key := range version.PartitionKeys() {
			partitions = append(partitions, cluster.Partition{Distribution: distribution, Key: key})
		}
	}
	return partitions, nil
}

func (s functionSession) Executors() (rows []system.Row) {
	status := s.engine.ClusterStatus()
	if status == nil {
		return nil
	}
	for _, m := range status.Members {
		row := system.Row{"address": m.Address, "state": "down", "cores": m.Cores, "partitions": m.Partitions, "last_seen": datetime.FromTime(m.LastSeen),
			"tasks": m.Tasks, "rows_sent": m.RowsSent, "rows_received": m.RowsReceived}
		if m.IsUp {
			row["state"] = "up"
		}
		if m.Error != "" && s.view().Actor.Superuser { // it may name paths
			row["error"] = m.Error
		}
		rows = append(rows, row)
	}
	return rows
}

func (s functionSession) ExecutorOf(table *catalog.Table, version *stored.Version, key string) string {
	if s.engine.scheduler == nil || !isAssigned(table, version) {
		return ""
	}
	return s.engine.scheduler.OwnerOf(cluster.Partition{Distribution: table.Distribution(), Key: key})
}

// flushForMerge puts the committed rows of a MERGE's like tables in files, so that executors read them there and none is sent.
func (x *execution) flushForMerge(s *plan.Statement) error {
	if x.engine.scheduler == nil || s.Command != "MERGE" || len(s.Writes) != 1 || !pushdown.IsStageable(s.Writes[0]) {
		return nil
	}
	target := s.Writes[0]
	sources := slices.DeleteFunc(slices.Clone(s.Reads), func(t *catalog.Table) bool {
		return t.OID == target.OID || !pushdown.IsShared(t) || t.Distribution() != target.Distribution()
	})
	if len(sources) == 0 {
		return nil
	}
	return x.txn.Flush(x.env.Context, append(sources, target))
}
