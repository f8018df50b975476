package backup

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimento/storage/objstore"
)

// streamOf returns a backup's stream, with one file in its store.
func streamOf(t testing.TB, name string) []byte {
	t.Helper()
	var stream bytes.Buffer
	var sent sums
	archive := tar.NewWriter(&stream)
	put := func(name, text string) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))}); err != nil {
			t.Fatal(err)
		} else if err := sent.copy(name, archive, strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
	}
	put(name, "some rows")
	put(manifestName, `{"format": 1}`)
	put(sumsName, sent.String())
	return stream.Bytes()
}

// receive reports whether a stream is taken. What it leaves must be a backup whose checksums hold, or nothing.
func receive(t *testing.T, stream []byte) bool {
	t.Helper()
	dir := t.TempDir()
	_, err := Receive(dir, func(w io.Writer) error {
		_, err := w.Write(stream)
		return err
	})
	if left, _ := os.ReadDir(dir); len(left) > 0 && checkSums(t.Context(), dir) != nil {
		t.Errorf("Receive gave %v, and left %v", err, left)
	}
	return err == nil
}

func TestOnlyAWholeStreamIsTaken(t *testing.T) {
	stream := streamOf(t, "stores/0/rows")
	if !receive(t, stream) {
		t.Fatal("a whole stream was refused")
	}
	for size := 0; size < len(stream); size += 128 {
		if receive(t, stream[:size]) {
			t.Errorf("%d of its %d bytes were taken", size, len(stream))
		}
	}
	for what, bad := range map[string][]byte{"a changed byte": bytes.Replace(stream, []byte("some"), []byte("same"), 1), "a path outside": streamOf(t, "stores/../../rows")} {
		if receive(t, bad) {
			t.Errorf("a stream with %s was taken", what)
		}
	}
}

func TestAFailedBackupRemovesOnlyADirectoryThatItMade(t *testing.T) {
	existing := t.TempDir()
	for dir, stays := range map[string]bool{existing: true, filepath.Join(t.TempDir(), "new"): false} {
		if _, err := Receive(dir, func(io.Writer) error { return io.ErrClosedPipe }); err == nil {
			t.Fatal("a backup of nothing was taken")
		}
		if _, err := os.Stat(dir); (err == nil) != stays {
			t.Errorf("%s should stay: %v, and Stat gives %v", dir, stays, err)
		}
	}
}

// FuzzReceive takes a few short values, and not a stream: the fuzzer shrinks each input that finds new code, in a
// number of runs that is the square of its length, and counts none of them. It writes to memory, as a sync is slow.
func FuzzReceive(f *testing.F) {
	f.Add("stores/0/rows", uint16(0), []byte{}, uint16(0))
	f.Add("stores/0/a\nb", uint16(512), []byte("x"), uint16(600))
	f.Fuzz(func(t *testing.T, name string, at uint16, damage []byte, cut uint16) {
		if names, ok := listedNames(name); ok && len(names) != strings.Count(name, "\n") {
			t.Errorf("a list has the names %q", names)
		}
		if tar.NewWriter(io.Discard).WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeReg}) != nil {
			return
		}
		stream, to := streamOf(t, name), &objstore.Memory{}
		copy(stream[int(at)%len(stream):], damage)
		list, err := unpack(bytes.NewReader(stream[:len(stream)-int(cut)%len(stream)]), to)
		if err != nil {
			return
		}
		var found sums
		names, _ := listedNames(string(list))
		for _, name := range names {
			_ = found.copy(name, io.Discard, io.NewSectionReader(objstore.Object{Store: to, Name: name}, 0, int64(len(stream)))) // a failure shows in the sum
		}
		if found.String() != string(list) {
			t.Errorf("the files have the sums\n%s\nand their list has\n%s", found.String(), list)
		}
	})
}
