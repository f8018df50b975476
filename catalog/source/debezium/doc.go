// Package debezium decodes Debezium's change events, for the connectors that take them from Kafka and over HTTP.
//
// A Reader parses JSON or Avro into documents, with the schema that came with them, if any. Changes then rewrites
// each value from the encoding that the schema names, or that its column's type implies, as SQL spells it.
package debezium
