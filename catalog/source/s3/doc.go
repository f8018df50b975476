// Package s3 is the connector of the files in a bucket.
//
// Every read names the ETag that the listing gave, so an object that is overwritten
// during a query fails it, and rows of two versions never mix.
//
// With refresh_mode: changes, a prefix is also a stream of its new objects. A notification only says where to look:
// the bucket says what is there, and a ledger whether the copy has it. So no order or number of messages can do harm.
package s3
