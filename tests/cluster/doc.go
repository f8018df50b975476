// Package cluster tests a scheduler and its executors, as real processes.
package cluster
