package system

import (
	"strings"

	"pimento/catalog"
	"pimento/sql/types"
)

// zeros are counters of events, which Pimento does not keep.
func zeros(names string) columns { return each(0, strings.Fields(names)...) }

func init() {
	table := columns{"relid": func(r class) any { return r.OID }, "schemaname": classSchema, "relname": func(r class) any { return r.Name }}
	index := merge(table, columns{"indexrelid": classOID, "indexrelname": className})
	deadRows := measured(func(s Storage) int64 { return s.DeadRows })
	Declare("pg_stat_get_live_tuples", types.Int8, ofClass(liveRows), types.OID)
	Declare("pg_stat_get_dead_tuples", types.Int8, ofClass(deadRows), types.OID)
	for _, counter := range strings.Fields(`numscans tuples_returned tuples_fetched tuples_inserted tuples_updated tuples_deleted tuples_hot_updated
		blocks_fetched blocks_hit mod_since_analyze ins_since_vacuum vacuum_count autovacuum_count analyze_count autoanalyze_count`) {
		Declare("pg_stat_get_"+counter, types.Int8, func(*Context, Args) any { return 0 }, types.OID)
	}
	for _, event := range strings.Fields("vacuum autovacuum analyze autoanalyze") {
		Declare("pg_stat_get_last_"+event+"_time", types.Timestamptz, func(*Context, Args) any { return nil }, types.OID)
	}
	access := zeros("seq_scan seq_tup_read idx_scan idx_tup_fetch n_tup_ins n_tup_upd n_tup_del n_tup_hot_upd n_tup_newpage_upd")
	keys := classKeys{"relid", "relname", "schemaname"}
	for scope, includes := range map[string]func(class) bool{
		"all":  func(class) bool { return true },
		"user": func(r class) bool { return r.System == nil },
		"sys":  func(r class) bool { return r.System != nil },
	} {
		tables := classesThat(func(r class) bool { return r.hasRows() && includes(r) })
		indexes := func(c *Context, r class) []class { return where(indexesOf(c, r), includes) }
		sequences := classesThat(func(r class) bool { return isSequence(r) && includes(r) })
		define("pg_stat_"+scope+"_tables", overClasses(tables, keys, size{0, 1}, table, access,
			zeros("n_mod_since_analyze n_ins_since_vacuum vacuum_count autovacuum_count analyze_count autoanalyze_count"),
			columns{"n_live_tup": liveRows, "n_dead_tup": deadRows}))
		define("pg_stat_xact_"+scope+"_tables", overClasses(tables, keys, size{0, 1}, table, access))
		define("pg_statio_"+scope+"_tables", overClasses(tables, keys, size{0, 1}, table, zeros("heap_blks_read heap_blks_hit idx_blks_read idx_blks_hit")))
		define("pg_stat_"+scope+"_indexes", overClasses(indexes, keys, size{0, 1}, index, zeros("idx_scan idx_tup_read idx_tup_fetch")))
		define("pg_statio_"+scope+"_indexes", overClasses(indexes, keys, size{0, 1}, index, zeros("idx_blks_read idx_blks_hit")))
		define("pg_statio_"+scope+"_sequences", overClasses(sequences, keys, size{0, 0.5}, table, zeros("blks_read blks_hit")))
	}

	database := columns{"datid": func(d *catalog.Database) any { return d.OID }, "datname": func(d *catalog.Database) any { return d.Name }}
	define("pg_stat_database", relation[*catalog.Database]{all: (*Context).databases, columns: merge(database,
		columns{"numbackends": func(c *Context, d *catalog.Database) any { return c.Session.Connections(d) }},
		zeros(`xact_commit xact_rollback blks_read blks_hit tup_returned tup_fetched tup_inserted tup_updated tup_deleted conflicts
			temp_files temp_bytes deadlocks blk_read_time blk_write_time session_time active_time idle_in_transaction_time
			sessions sessions_abandoned sessions_fatal sessions_killed`))})
	define("pg_stat_database_conflicts", relation[*catalog.Database]{all: (*Context).databases, columns: merge(database,
		zeros("confl_tablespace confl_lock confl_snapshot confl_bufferpin confl_deadlock confl_active_logicalslot"))})
}
