// Package s3store is an objstore.Store on S3, S3 Express One Zone and servers
// that speak their protocol. Importing it registers the scheme s3.
//
// An object appears whole or not at all, so a failed upload leaves nothing in
// doubt and is never objstore.ErrSync. The SDK knows a directory bucket by its
// name, and creates and renews its sessions.
package s3store
