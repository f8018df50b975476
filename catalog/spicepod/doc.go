// Package spicepod reads a spicepod, the YAML file that declares what a server
// holds besides its default database.
//
// Loading is strict. Each section lists its keys as fields, and a key either
// takes effect, or is known to Spice and gets a warning or a refusal, or is
// unknown and reported with the nearest valid name. Nothing is dropped. All of a file's
// faults are reported at once, each with its line and the path of its key.
//
// A loaded [Pod] is complete: defaults are filled in and paths are absolute.
//
// YAML becomes a tree of values that know their lines (yaml.go), and a decoder turns that into
// settings (decode.go), with a file for each section. The keys under `params` belong to a connector or
// an engine, which reads them later through a [ParamReader] (params.go). That warns of the keys
// which nobody has asked for, and remembers the secrets that it has given out, to remove them from errors.
package spicepod
