// Package jobs runs queries in the background, and keeps their states and results in a directory.
//
// One goroutine takes a job from PENDING to its end, and alone writes its files. Each state is
// synced before it is shown, and a result before the record that says SUCCEEDED. What a job runs
// is only in memory, so nothing can run twice: Open fails the jobs that it finds unfinished.
//
// CLOSED is never written, as it follows from a record's expiry. docs/async.md has the format.
package jobs
