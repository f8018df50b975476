//go:build integration

package s3store

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"pimento/tests/peers/seaweedfs"
)

func TestSeaweedFS(t *testing.T) {
	server := seaweedfs.Start(t, "lake")
	exercise(t, server.Remote("s3://lake/some prefix"))
	_, err := mustOpen(t, server.Remote("s3://absent")).List("tables")
	if err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "NoSuchBucket") {
		t.Errorf("a missing bucket gave %v", err)
	}
}
