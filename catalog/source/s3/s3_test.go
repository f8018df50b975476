//go:build integration

package s3

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"pimento/catalog/source/ranged"
	"pimento/storage/objstore/s3client"
	"pimento/tests/peers/seaweedfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestStore(t *testing.T) {
	server, ctx := seaweedfs.Start(t, "data", "open"), t.Context()
	store := NewStore(server.Settings)
	defer store.Close()
	const odd = "data/odd/a b+c%20é?#.csv"
	for _, path := range []string{odd, "data/odd/deep/x", "data/oddity", "open/x"} {
		server.Put(t, path, "0123456789")
	}
	for i := range 1001 { // one more than a page
		server.Put(t, fmt.Sprint("data/many/", i), "")
	}
	for path, want := range map[string]int{odd: 1, "data/odd": 2, "data/odd/": 2, "data/od": 0, "data/many": 1001, "data/many/7": 1, "open": 1} {
		if got := must(store.List(ctx, path)); len(got) != want {
			t.Errorf("%s has %d objects, want %d", path, len(got), want)
		}
	}
	for _, object := range append(must(store.List(ctx, "data/odd")), must(store.List(ctx, odd))...) {
		if got := must(io.ReadAll(must(store.Open(ctx, object)))); string(got) != "0123456789" {
			t.Errorf("%s has %q", object.Name, got)
		}
	}

	ranges, part := must(store.OpenRanges(ctx, must(store.List(ctx, odd))[0])), make([]byte, 3)
	if must(ranges.ReadAt(part, 4)); string(part) != "456" {
		t.Errorf("the range is %q", part)
	}
	server.Put(t, odd, "abcdefghij")
	if _, err := ranges.ReadAt(part, 4); !errors.Is(err, ranged.ErrChanged) {
		t.Errorf("after an overwrite: %q, %v", part, err)
	}

	public, wrong := server.Settings, server.Settings
	public.Auth, wrong.Secret = s3client.Public, "wrong"
	if got := must(NewStore(public).List(ctx, "open/")); len(got) != 1 {
		t.Errorf("the public bucket has %v", got)
	}
	for want, settings := range map[string]s3client.Settings{"AccessDenied": public, "SignatureDoesNotMatch": wrong} {
		if _, err := NewStore(settings).List(ctx, "data/odd"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
