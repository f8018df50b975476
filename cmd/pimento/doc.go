// Pimento is a database server that speaks PostgreSQL and keeps its tables in Cayenne.
//
// This package is the command line. Package server is `pimento serve`, and package client `pimento sql`. The other
// commands are here: demo, check, backup, restore and verify. Each flag of each has an environment variable, which
// environment.go derives from its name.
//
// Connectors, file formats and engines register themselves, and only registered.go imports them. So no other
// package links their heavy dependencies, and neither do its tests.
package main
