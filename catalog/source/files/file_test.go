package files

import (
	"bytes"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"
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
