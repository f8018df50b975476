//go:build !linux

package metastore

import "os"

func syncData(file *os.File) error { return file.Sync() }
