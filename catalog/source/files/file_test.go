package files

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"pimento/catalog/source/ranged"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

func TestZstdMayStartWithASkippableFrame(t *testing.T) {
	const skippable, rows = "\x50\x2a\x4d\x18" + "\x04\x00\x00\x00" + "size", "a,b\n1,2\n"
	r, err := Decompress(io.NopCloser(bytes.NewReader(zstd.EncodeTo([]byte(skippable), []byte(rows)))))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	if got, err := io.ReadAll(r); err != nil || string(got) != rows {
		t.Errorf("got %q, %v", got, err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRangesOfTwoVersionsNeverMix(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.parquet")
	write(t, path, "first")
	listed, err := Disk{}.List(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	ranges, err := Disk{}.OpenRanges(t.Context(), listed[0])
	if err != nil {
		t.Fatal(err)
	}
	write(t, path, "the second")
	if err := ranges.Close(); !errors.Is(err, ranged.ErrChanged) {
		t.Errorf("a read under way gave %v", err)
	}
	if _, err := (Disk{}).OpenRanges(t.Context(), listed[0]); !errors.Is(err, ranged.ErrChanged) {
		t.Errorf("a later read gave %v", err)
	}
}

func TestRowsUnderAnotherCodecAreNotPassedOver(t *testing.T) {
	RegisterFormat("rows", nil, ".rows")
	dir := t.TempDir()
	for _, name := range []string{"a.rows", "b.rows.bz2", "notes.txt.xz"} {
		write(t, filepath.Join(dir, name), "text")
	}
	folder := &table{store: Disk{}, location: dir, dataset: &spicepod.Dataset{}}
	if _, err := folder.list(t.Context()); !pgerror.Is(err, pgerror.FeatureNotSupported) || !strings.Contains(err.Error(), "b.rows.bz2") {
		t.Errorf("got %v", err)
	}
	folder.extension = ".rows"
	if found, err := folder.list(t.Context()); err != nil || len(found.files) != 1 {
		t.Errorf("with file_extension: got %v, %v", found, err)
	}
}
