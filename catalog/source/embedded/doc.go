// Package embedded keeps datasets' copies in the databases of engines that run inside the server.
//
// A table is read as a source is, and written through a source.Writer. Values are stored in the four
// classes that every engine keeps exactly, so that no engine's types or arithmetic decide an answer.
package embedded
