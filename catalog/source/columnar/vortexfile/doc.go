// Package vortexfile makes a columnar.Format of storage/vortex, for files that are not Cayenne's own.
package vortexfile
