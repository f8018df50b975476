// Package live has the system relations and functions that show or act on the running server, rather than on its definitions.
//
//	activity.go    pg_stat_activity, pg_locks, pg_settings and the like; signals, transaction IDs, notifications
//	statements.go  runtime.task_history, pg_stat_statements, pg_stat_progress_copy
//	dataset.go     pimento_datasets, pimento_replication, pimento_wait_for
//	cluster.go     pimento_executors
//	storage.go     pimento_tables, pimento_partitions, pimento_files, pimento_columns
//
// Importing the package registers them with package system. The engine has the state, and gives it through a
// Session, which also decides what the role may see of it. Only the views of storage check privileges here.
// They read the transaction's snapshot, and all else is as of the moment at which it is read.
package live
