package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"
)

// useTempDirectory checks that files can be made in runtime.query.temp_directory. Connectors and C libraries find it as TMPDIR.
func useTempDirectory(dir string) error {
	if dir == "" {
		return nil
	}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(dir, "probe"); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()), os.Setenv("TMPDIR", dir))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot use the spicepod's temp_directory: %w", err)
	}
	return nil
}

// inMilliseconds writes a duration as the value of a setting.
func inMilliseconds(d time.Duration) string {
	return strconv.FormatInt(min(d.Milliseconds(), math.MaxInt32), 10)
}
