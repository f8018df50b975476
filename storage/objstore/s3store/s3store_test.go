package s3store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pimento/storage/objstore"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t *testing.T, remote objstore.Remote) objstore.Store {
	t.Helper()
	store, err := remote.Open(t.TempDir())
	check(t, err)
	return store
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func put(store objstore.Store, name string, data []byte) error {
	w, err := store.Create(name)
	if err != nil {
		return err
	}
	for piece := range slices.Chunk(data, 50_000) {
		if _, err := w.Write(piece); err != nil {
			return errors.Join(err, objstore.Abandon(w))
		}
	}
	return objstore.Seal(w)
}

func expectObject(t *testing.T, store objstore.Store, name string, want []byte) {
	t.Helper()
	got := make([]byte, len(want)+1)
	if n, err := store.ReadAt(name, got, 0); !errors.Is(err, io.EOF) || !bytes.Equal(got[:n], want) {
		t.Fatalf("%s has %d bytes (%v), which are not the %d that were written", name, n, err, len(want))
	}
}

func expectNames(t *testing.T, store objstore.Store, dir string, want ...string) {
	t.Helper()
	if names, err := store.List(dir); err != nil || !slices.Equal(names, want) {
		t.Fatalf("%s lists %v (%v), want %v", dir, names, err, want)
	}
}

// exercise checks the contract of objstore.Store on an empty place.
func exercise(t *testing.T, remote objstore.Remote) {
	store := mustOpen(t, remote)
	for _, size := range []int{0, 1, spoolMemory + 1, blockBytes, partBytes, 2*partBytes + 1} {
		data := noise(size)
		check(t, put(store, "a/b/1", data))
		expectObject(t, store, "a/b/1", data)
		for _, offset := range []int{size / 2, max(size-5, 0), size, size + blockBytes, blockBytes - 3} {
			got, want := make([]byte, 10), make([]byte, 10)
			n, err := store.ReadAt("a/b/1", got, int64(offset))
			if wantN, wantErr := bytes.NewReader(data).ReadAt(want, int64(offset)); n != wantN || !errors.Is(err, wantErr) || !bytes.Equal(got, want) {
				t.Errorf("at %d of %d: read %d bytes (%v), want %d (%v)", offset, size, n, err, wantN, wantErr)
			}
		}
	}
	for _, name := range []string{"a/2", "ab/3", "a/c/4", "a/c/5", "a/c/6"} {
		check(t, put(store, name, []byte(name)))
	}
	expectObject(t, store, "a/c/4", []byte("a/c/4"))
	check(t, errors.Join(store.Remove("a/c/4"), store.Remove("a/c/4")))
	expectNames(t, store, "a", "a/2", "a/b/1", "a/c/5", "a/c/6")
	if _, err := store.ReadAt("a/c/4", make([]byte, 1), 0); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a removed object gave %v", err)
	}

	w, err := store.Create("half/abandoned")
	check(t, err)
	_, err = w.Write(make([]byte, partBytes+1))
	check(t, errors.Join(err, objstore.Abandon(w)))
	expectNames(t, store, "half")
	// A crash leaves parts, which the next start finds.
	w, err = store.Create("half/crashed")
	check(t, err)
	_, err = w.Write(make([]byte, partBytes+1))
	check(t, errors.Join(err, w.(*writer).sending.Wait()))
	store = mustOpen(t, remote)
	expectNames(t, store, "half", "half/crashed")
	check(t, store.Remove("half/crashed"))
	expectNames(t, store, "half")
}

func TestExpress(t *testing.T) {
	e := startExpress(t)
	exercise(t, e.remote("s3://"+testBucket+"/some prefix"))
	e.with(func() {
		if len(e.sessions) != 2 || e.unsigned != 0 || e.objects[testBucket+"/some prefix/a/2"] == nil {
			t.Errorf("two stores made %d sessions and %d unsigned uploads", len(e.sessions), e.unsigned)
		}
	})
}

func TestExpiredSessionIsReplaced(t *testing.T) {
	e := startExpress(t)
	e.lifetime = -time.Minute
	remote := e.remote("s3://" + testBucket)
	remote.UnsignedPayload = true
	store := mustOpen(t, remote)
	check(t, put(store, "a", []byte("text")))
	e.with(func() { e.sessions["session0"] = time.Time{} })
	expectObject(t, store, "a", []byte("text"))
	e.with(func() {
		if e.unsigned != 1 {
			t.Errorf("%d uploads were unsigned", e.unsigned)
		}
	})
}

func TestNeighbouringReadsShareRequests(t *testing.T) {
	e := startExpress(t)
	store, data := mustOpen(t, e.remote("s3://"+testBucket)), noise(2*blockBytes)
	check(t, put(store, "a", data))
	got := make([]byte, 1000)
	for offset := 0; offset+len(got) <= len(data); offset += len(got) {
		if _, err := store.ReadAt("a", got, int64(offset)); err != nil || !bytes.HasPrefix(data[offset:], got) {
			t.Fatalf("wrong bytes at %d (%v)", offset, err)
		}
	}
	e.with(func() {
		if e.calls[http.MethodGet] != 2 {
			t.Errorf("two blocks took %d requests", e.calls[http.MethodGet])
		}
	})
}

func TestRetries(t *testing.T) {
	e, seen := startExpress(t), map[string]int{}
	e.fault = func(w http.ResponseWriter, r *http.Request) bool {
		call := r.Method + r.URL.String()
		switch seen[call]++; {
		case seen[call] == 1:
			refuse(w, 503, "SlowDown", "")
		case seen[call] == 2 && r.Method == http.MethodGet:
			w.Header().Set("Content-Length", "100")
			reply(w, "cut short")
		default:
			return false
		}
		return true
	}
	store, data := mustOpen(t, e.remote("s3://"+testBucket)), noise(partBytes+100)
	check(t, put(store, "a", data))
	expectObject(t, store, "a", data)
}

func TestCompletionWhoseAnswerIsLost(t *testing.T) {
	e, takesEffect := startExpress(t), true
	e.fault = func(w http.ResponseWriter, r *http.Request) bool {
		path := r.URL.Path[1:]
		if r.Method != http.MethodPost || !r.URL.Query().Has("uploadId") || e.uploads[path] == nil {
			return false
		} else if takesEffect {
			e.serveUpload(httptest.NewRecorder(), r, path, []byte("<c><Part><ETag>tag1</ETag></Part><Part><ETag>tag2</ETag></Part></c>"))
		}
		delete(e.uploads, path)
		refuse(w, 503, "SlowDown", "")
		return true
	}
	store, data := mustOpen(t, e.remote("s3://"+testBucket)), noise(partBytes+1)
	check(t, put(store, "a", data))
	expectObject(t, store, "a", data)
	e.with(func() { takesEffect = false })
	if err := put(store, "a", make([]byte, len(data))); err == nil || !strings.Contains(err.Error(), "NoSuchUpload") {
		t.Errorf("an upload that was dropped, over an object of its size, gave %v", err)
	}
}

func TestFailedUploadLeavesNothing(t *testing.T) {
	e, scratch := startExpress(t), t.TempDir()
	e.fault = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPut {
			refuse(w, 403, "AccessDenied", "")
		}
		return r.Method == http.MethodPut
	}
	store, err := e.remote("s3://" + testBucket).Open(scratch)
	check(t, err)
	for _, size := range []int{1, partBytes + 1} {
		if err := put(store, "a", make([]byte, size)); err == nil || errors.Is(err, objstore.ErrSync) || !strings.Contains(err.Error(), testBucket+"/a: AccessDenied") {
			t.Errorf("a refused upload gave %v", err)
		}
	}
	expectNames(t, store, ".")
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("the scratch directory has %v (%v)", left, err)
	}
}

func TestErrorsHaveNoSecrets(t *testing.T) {
	remote := startExpress(t).remote("s3://" + testBucket)
	remote.Secret = "wrong-secret"
	_, err := mustOpen(t, remote).List("tables")
	if err == nil || !strings.Contains(err.Error(), "SignatureDoesNotMatch") || strings.Contains(err.Error(), testKey) || strings.Contains(err.Error(), remote.Secret) {
		t.Errorf("a wrong secret gave %v", err)
	}
}

func TestZones(t *testing.T) {
	const second = "lake--usw2-az2--x-s3"
	e := startExpress(t)
	remote := e.remote("s3://"+testBucket, "s3://"+second)
	remote.CreatesBuckets = true
	store := mustOpen(t, remote)
	check(t, put(store, "a", []byte("text")))
	expectNames(t, store, ".", "a")
	e.with(func() {
		e.fault = func(w http.ResponseWriter, r *http.Request) bool {
			isLost := !strings.Contains(r.URL.Path, second)
			if isLost {
				refuse(w, 403, "AccessDenied", "")
			}
			return isLost
		}
	})
	expectObject(t, store, "a", []byte("text"))
	if err := put(store, "b", nil); err == nil {
		t.Error("a write succeeded without one of the zones")
	}
	if _, err := store.ReadAt("c", make([]byte, 1), 0); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an object that the lost zone may have gave %v", err)
	}
}

func TestListingThatCannotGoOnFails(t *testing.T) {
	for _, token := range []string{"", "always the same"} {
		e := startExpress(t)
		e.fault = func(w http.ResponseWriter, _ *http.Request) bool {
			reply(w, "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken><Contents><Key>a</Key></Contents></ListBucketResult>", token)
			return true
		}
		if names, err := mustOpen(t, e.remote("s3://"+testBucket)).List("."); err == nil || !strings.Contains(err.Error(), "cut the listing short") {
			t.Errorf("with the token %q: got %q, %v", token, names, err)
		}
	}
}
