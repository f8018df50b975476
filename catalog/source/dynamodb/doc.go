// Package dynamodb is the connector that reads a table of DynamoDB, and follows its stream.
//
// A stream is a forest of shards. The changes of one item are in order along a line of descent, so a shard
// is read only after its parent. A position names just the shards that are being read: their ancestors are done.
package dynamodb
