// Package gate decides who a request over HTTP or Flight SQL comes from.
//
// A request shows an API key, a role's name and password, or nothing. A read-write key acts as the
// bootstrap role, and a read-only one as pg_read_all_data in transactions that cannot write. Nothing is
// enough only where the PostgreSQL port would ask for nothing too, and no API key is declared.
//
// Keys and passwords are looked up by salted digests, and never kept. An admission is remembered, since checking a
// password is slow: until any role changes and, with a password, for a second at most before its expiry is looked at again.
//
// A Principal's Name keeps its cache keys and its statements from other clients of this process. Its Owner
// does the same for what outlasts the process, such as async queries.
package gate
