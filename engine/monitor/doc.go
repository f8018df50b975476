// Package monitor makes the rows of the system views that tell what a server is doing and has done: pg_stat_activity,
// pg_locks, pg_stat_progress_copy, pg_stat_statements and the task history.
//
// It keeps nothing, and reads what packages activity, txn and observe keep. Its job is to decide, in one place, what a
// session may see of the others and do to them (Viewer). No statement's text leaves it with a password in it.
package monitor
