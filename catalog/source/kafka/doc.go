// Package kafka has the connectors that read a topic: kafka, which appends JSON messages, and debezium, which applies change events.
//
// Offsets are stored with the rows, so each message takes effect once. All partitions are read directly, and
// only what their producers have committed. The consumer group is never joined or read: it is told of durable offsets, for Kafka's tools.
package kafka
