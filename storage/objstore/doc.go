// Package objstore keeps write-once objects under slash-separated names.
//
// An object survives a crash once its Writer's Sync, and then SyncNames of its
// directory, have returned. Until then a crash may lose it or leave any part
// of it. A missing object gives an error that wraps fs.ErrNotExist.
//
// An object is read only once it is closed. After ErrSync nothing is known of what reached
// the disk, and the caller must not sync again as if that could tell.
//
//	Local   a directory
//	Remote  object storage, by a scheme that a package such as s3store has registered
//	Mirror  writes to several stores, and reads from the first that answers
//	Memory  for tests: knows what a crash would leave
//	Faulty  for tests: fails chosen calls
//
// An Address lets another process open the same Store. It may hold secrets, which its String leaves out.
package objstore
