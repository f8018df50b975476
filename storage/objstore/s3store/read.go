package s3store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"pimento/storage/objstore/s3client"
)

// A request costs more than half a megabyte does, so a smaller read fetches
// the whole block around it, for its neighbours. The callers' caches hold what
// is parsed; a block need only last until a scan has passed it.
const (
	blockBytes = 512 << 10
	keptBlocks = 64
)

// ReadAt implements objstore.Store.
func (s *store) ReadAt(name string, p []byte, offset int64) (n int, err error) {
	if len(p) >= blockBytes {
		data, err := s.fetch(name, offset, len(p), func(size int) []byte { return p[:size] })
		if err == nil && len(data) < len(p) {
			err = io.EOF
		}
		return len(data), err
	}
	for n < len(p) {
		at := offset + int64(n)
		data, err := recent.get(blockKey{s, name, at - at%blockBytes})
		if err != nil {
			return n, err
		}
		n += copy(p[n:], data[min(int(at%blockBytes), len(data)):])
		if n < len(p) && len(data) < blockBytes {
			return n, io.EOF
		}
	}
	return n, nil
}

// fetch reads a range, or as much of it as the object has, into the memory that room gives.
func (s *store) fetch(name string, offset int64, size int, room func(size int) []byte) ([]byte, error) {
	input := &s3.GetObjectInput{Bucket: &s.bucket, Key: s.key(name), Range: aws.String(fmt.Sprintf("bytes=%d-%d", offset, offset+int64(size)-1))}
	for attempt := 1; ; attempt++ {
		out, err := s.client.GetObject(context.Background(), input)
		if s3client.Status(err) == http.StatusRequestedRangeNotSatisfiable {
			return nil, nil
		} else if err != nil {
			return nil, s.failure("read", name, err)
		}
		if out.ContentRange == nil && out.ContentLength != nil && *out.ContentLength == 0 { // some servers ignore the range of an empty object
			return nil, out.Body.Close()
		} else if out.ContentLength == nil || *out.ContentLength < 0 || offset > 0 && !strings.HasPrefix(aws.ToString(out.ContentRange), fmt.Sprintf("bytes %d-", offset)) {
			_ = out.Body.Close() // it is of no use
			return nil, s.failure("read", name, errors.New("the server did not answer with the range that was asked for"))
		}
		data := room(int(min(*out.ContentLength, int64(size))))
		_, err = io.ReadFull(out.Body, data)
		_ = out.Body.Close() // all that is wanted has been read, or has failed
		// The SDK does not retry a body that breaks off.
		if err == nil {
			return data, nil
		} else if attempt == attempts {
			return nil, s.failure("read", name, err)
		}
		time.Sleep(pause(attempt))
	}
}

type blockKey struct {
	store  *store
	name   string
	offset int64
}

type block struct {
	blockKey
	// load fetches once for all who wait.
	load func() ([]byte, error)
}

// blocks has the latest used last.
type blocks struct {
	mu   sync.Mutex
	list []*block
}

// recent serves all stores, so that its memory does not grow with their number.
var recent blocks

func (b *blocks) get(key blockKey) ([]byte, error) {
	found := b.use(key)
	data, err := found.load()
	if err != nil {
		b.drop(func(other *block) bool { return other == found })
	}
	return data, err
}

func (b *blocks) use(key blockKey) (found *block) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.list, func(other *block) bool { return other.blockKey == key }); i >= 0 {
		found = b.list[i]
		b.list = slices.Delete(b.list, i, i+1)
	} else {
		found = &block{key, sync.OnceValues(func() ([]byte, error) {
			return key.store.fetch(key.name, key.offset, blockBytes, func(size int) []byte { return make([]byte, size) })
		})}
		b.list = slices.Delete(b.list, 0, max(len(b.list)+1-keptBlocks, 0))
	}
	b.list = append(b.list, found)
	return found
}

func (b *blocks) drop(chosen func(*block) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.list = slices.DeleteFunc(b.list, chosen)
}

// forget drops the blocks of an object that has been replaced or removed.
func (b *blocks) forget(s *store, name string) {
	b.drop(func(other *block) bool { return other.store == s && other.name == name })
}
