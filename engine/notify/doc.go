// Package notify carries the messages of NOTIFY to the sessions that LISTEN.
//
// A transaction collects its messages and its LISTENs in a Pending. Just before
// it commits, its messages take their place in each listener's queue, and delivery
// stops there until the outcome is known. So a transaction that has seen another's
// commit is heard after it, and no lock is held while a commit syncs.
//
// A listener is given messages only while its session has no transaction, from any goroutine but by one at a time.
// One that does not take them holds them in memory, and past QueueBytes the senders' commits fail. Nothing is stored.
package notify
