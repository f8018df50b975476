// Package datasets tests a real server whose spicepod has datasets. Each test writes its pod and
// its files to a directory of its own. Those that need a real peer have the integration tag.
package datasets
