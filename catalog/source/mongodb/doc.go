// Package mongodb is the connector that reads a collection or a view of MongoDB, and follows a collection's change stream.
//
// The events of a transaction share a cluster time, and so a position is one. An update's event has only what it has
// changed. The server's own updateLookup would add the document as it is now, which may show part of a later transaction,
// so the stream reads the documents itself, as they were at the position that it is about to commit.
package mongodb
