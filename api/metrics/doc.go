// Package metrics serves the engine's counters to Prometheus.
//
// Nothing below this package knows Prometheus. The engine and storage keep plain
// atomic counters, and a scrape reads them and the latest snapshot, with no I/O.
// A series therefore lasts exactly as long as the table that it describes.
//
// A metric that Spice has keeps Spice's name, even where that breaks
// Prometheus's conventions. The others begin with pimento_.
//
// Each metric is a family that reads from one reading, taken once for each scrape.
package metrics
