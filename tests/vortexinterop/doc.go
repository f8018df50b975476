// Package vortexinterop passes files both ways between storage/vortex and the
// format's reference implementation, PyPI's vortex-data. Its tests need the
// build tag integration.
package vortexinterop
