// Package text reads the formats of text: CSV, TSV, JSON and JSON Lines.
//
// A reader of records cuts a file into fields of text. What a field shows of its column is its traits, and
// those of a sample are the file's profile. The profiles give the table's types, and how each file writes
// numbers and dates. Nothing is guessed where two readings remain, and a value that does not fit is an error.
package text
