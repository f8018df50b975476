// Package observe keeps what a server knows of the statements that have ended: counters,
// the task history, the statistics of pg_stat_statements, and the slow-query log.
//
// Recording has to be cheap beside a cache hit. So a statement that succeeds allocates nothing
// unless it is the first of its kind or its text must be cut, and it takes two short locks: that of
// its slot in the history, and that of one stripe of the statistics. Texts are kept as they came,
// and passwords are removed when they are read. No accessor returns a text without that.
//
// All of it is in memory and bounded, by MaxTasks, MaxHistoryBytes, MaxStatements and MaxTextBytes. Who may see
// what is for package monitor to decide.
package observe
