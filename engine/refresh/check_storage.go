package refresh

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pimento/catalog/spicepod"
	"pimento/storage/objstore"
)

// CheckStorage fails unless a server could keep files in those places. It only reads. file is an embedded engine's, or empty.
func CheckStorage(ctx context.Context, limit time.Duration, s spicepod.Storage, file string) error {
	faults := []error{CheckDir(s.Dir), CheckDir(s.MetadataDir)}
	if file != "" {
		faults = append(faults, CheckDir(filepath.Dir(file)))
	}
	if s.Remote != nil {
		faults = append(faults, checkRemote(ctx, limit, *s.Remote))
	}
	if s.Datalake != nil {
		faults = append(faults, checkRemote(ctx, limit, s.Datalake.Remote))
	}
	return errors.Join(faults...)
}

// CheckDir fails unless this user can write to a directory, or make it. An empty path passes.
func CheckDir(dir string) error {
	if dir == "" {
		return nil
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir:
		return CheckDir(filepath.Dir(dir))
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a directory", dir)
	}
	if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	return nil
}

func checkRemote(ctx context.Context, limit time.Duration, remote objstore.Remote) error {
	wouldCreate := remote.CreatesBuckets
	remote.CreatesBuckets = false
	_, err := within(ctx, limit, func(context.Context) ([]string, error) {
		store, err := remote.Open(os.TempDir())
		if err != nil {
			return nil, err
		}
		return store.List("check") // which has nothing, however large the store is
	})
	if err == nil || wouldCreate && strings.Contains(err.Error(), "NoSuchBucket") {
		return nil
	}
	return fmt.Errorf("%s: %w", remote, err)
}
