// Package mysql is the connector that reads a table or a view of MySQL.
//
// A read is one SELECT over the text protocol, in a session whose settings are pinned. It is planned
// from the last description of the table, and checked against the columns as they are when it starts.
//
// Changes come from the binary log, whose row events have neither names nor labels. So a copy's identity
// is the layout of its table, under which alone rows are decoded, and a statement that may change that ends the copy.
package mysql
