// Package pushdown decides what of a plan can be done nearer to the rows, and puts it in the form that is taken there.
//
//	Any table          Translator makes conditions into the scan contract's filters
//	                   (filters.go, partitions.go, hidden.go, match.go)
//	PostgreSQL         Checker finds the parts of a plan that it can run (allowed.go), and
//	                   Remote writes their SQL (remote.go); conflict.go does so for an upsert
//	Other databases    Summarize describes a join, an aggregate or a limit (summary.go)
//	Executors          portable.go says which expressions and tables another process can take
//
// Everything is an allow-list. What is not known to mean the same on the other side stays
// here, so an omission costs only speed.
//
// The optimizer asks whether a part can be pushed, and the executor has it translated, when its
// parameters have values. Those, or a reload of a dataset, may change the answer, so a pushed
// part keeps its nodes and can still run here.
package pushdown
