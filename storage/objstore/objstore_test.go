package objstore

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"testing"
)

func put(t *testing.T, store Store, name, text string, finish func(Writer) error) {
	t.Helper()
	w, err := store.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(w, text)
	if err := errors.Join(err, finish(w)); err != nil {
		t.Fatal(err)
	}
}

func TestStoresAgree(t *testing.T) {
	for _, store := range []Store{NewLocal(t.TempDir()), &Memory{}} {
		for _, name := range []string{"a/b/1", "a/2", "ab/3", "a/c/4"} {
			put(t, store, name, "text", Seal)
		}
		if err := errors.Join(store.SyncNames("a/b"), store.Remove("a/c/4"), store.Remove("a/c/4")); err != nil {
			t.Fatal(err)
		}
		for dir, want := range map[string][]string{"a": {"a/2", "a/b/1"}, "none": nil} {
			if names, err := store.List(dir); err != nil || !slices.Equal(names, want) {
				t.Errorf("%T lists %v in %s (%v)", store, names, dir, err)
			}
		}
		p := make([]byte, 5)
		if n, err := store.ReadAt("a/2", p, 1); string(p[:n]) != "ext" || !errors.Is(err, io.EOF) {
			t.Errorf("%T reads %q (%v)", store, p[:n], err)
		}
		if _, err := store.ReadAt("a/c/4", p, 0); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%T reads a removed object with %v", store, err)
		}
	}
}

func TestCrashLosesWhatWasNotSynced(t *testing.T) {
	store := &Memory{}
	put(t, store, "a/whole", "text", Seal)
	put(t, store, "a/empty", "text", Writer.Close)
	put(t, store, "b/nameless", "text", Seal)
	if err := store.SyncNames("a"); err != nil {
		t.Fatal(err)
	}
	crashed := store.AfterCrash()
	for name, want := range map[string]error{"a/whole": nil, "a/empty": io.EOF, "b/nameless": fs.ErrNotExist} {
		if _, err := crashed.ReadAt(name, make([]byte, 4), 0); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}
