// Package refresh keeps the datasets of a spicepod: it gives each a table, and an accelerated one its rows.
//
// A dataset is an ordinary table of the default database with a catalog.DatasetState, so catalogs, privileges,
// views and the results cache treat it like any other. While it is not Loaded, the engine asks the Manager
// for its rows, and gets its source's. Only a Maintainer may change it.
//
// Each dataset has one goroutine, which does all its work as SQL in a Maintainer's session: there the
// dataset's name means its source, and copyName the table. A refresh is one transaction, with any change
// of the table's definition in it. Readers take no locks, so they see the old rows until it commits, and a
// failure or a crash leaves those whole. Rows stream, through the engine's own writers.
//
// A dataset with a change stream is defined and first filled here, and then kept in step by package changes.
//
// # Files
//
//	manager, dataset, schedule, status, settings   a pod's datasets, and when each works
//	catalog                                        catalogs that mirror a source's tables
//	job, load, copy, patch, time, retention, sql   one piece of work, and its SQL
//	definition, change, names, named_types, maintained
//	                                               a dataset's table, and changes to it
//	stream, follow, pushed                         datasets that package changes keeps in step
//	embedded, databases, site                      copies in SQLite, DuckDB or a place of their own
//	local                                          datasets whose source is this server
//	write, writeback                               writes on their way to a source
//	check*                                         pimento check
package refresh
