// Package copyformat reads and writes PostgreSQL's COPY formats: text, CSV and
// binary. It knows columns and types, and nothing of tables or the protocol.
//
// Reading has two stages. A Splitter, which is serial and cheap, cuts the stream
// into Blocks of whole records: it looks only for the ends of records and counts
// lines. A Parser, one for each worker, turns a Block into batches. Memory is one
// Block for each worker, however long the stream is.
//
// An error belongs to a place in the stream. The Splitter puts its own at the end
// of a Block, and a Parser returns one only after the rows before it, so the
// first bad row of the input is the one reported for the earliest Block.
package copyformat
