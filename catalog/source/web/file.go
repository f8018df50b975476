package web

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"pimento/catalog/source/files"
	"pimento/catalog/source/ranged"
	"pimento/catalog/spicepod"
)

// keptDownloads lets queries that overlap each finish on its own version of a file that changes with every request.
const keptDownloads = 4

// fileStore is the files.Store of one URL. It reads in place if the server sends ranges and
// tells versions apart. Otherwise listing downloads the file, and its hash is its version.
type fileStore struct {
	*client
	name     string
	maxBytes int64
	// heedsLinks makes an error of a file that is only the first of some pages.
	heedsLinks bool
	mu         sync.Mutex
	// downloads has the newest last.
	downloads []*download
}

// download is a temporary file without a name. The collector closes it once no reader has it.
type download struct {
	files.Object
	validator string
	file      *os.File
}

// downloadPrefix starts the version of a download, and no validator.
const downloadPrefix = "sha256 "

// globMarks keeps a URL from being taken for a pattern.
var globMarks = strings.NewReplacer("*", "%2A", "?", "%3F", "[", "%5B", "]", "%5D", "{", "%7B", "}", "%7D", `\`, "%5C")

func newFileStore(c *client, params *spicepod.ParamReader) *fileStore {
	// A client certificate is shown to any server that asks.
	c.leavesOrigin = !params.Has("http_tls_client_key") && !params.Has("http_tls_client_key_file")
	name := strings.ReplaceAll(c.redact(c.base.Host+strings.TrimRight(c.base.Path, "/")), "********", "hidden")
	return &fileStore{client: c, name: globMarks.Replace(name), maxBytes: params.Int("max_download_bytes", 16<<30, 1, math.MaxInt64-1),
		heedsLinks: params.Bool("pagination_link_header", true)}
}

func (s *fileStore) Close() { s.http.CloseIdleConnections() }

func (s *fileStore) rangeCall(first, last int64) call {
	return call{url: s.base, header: http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", first, last)}, "Accept-Encoding": {"identity"}}}
}

// validatorOf returns what tells one version's bytes from another's, or "".
func validatorOf(response *http.Response) string {
	if tag := response.Header.Get("Etag"); tag != "" && !strings.HasPrefix(tag, "W/") {
		return "etag " + tag
	} else if modified := response.Header.Get("Last-Modified"); modified != "" {
		return "modified " + modified
	}
	return ""
}

// mayChangeUnseen reports whether a file's only validator is the very second of the response, in which it can change again.
func mayChangeUnseen(response *http.Response) bool {
	return validatorOf(response) == "modified "+response.Header.Get("Date")
}

// List asks for the first byte, as a signed URL is not good for HEAD.
func (s *fileStore) List(ctx context.Context, _ string) (objects []files.Object, err error) {
	use := func(response *http.Response) error {
		defer discard(response)
		if s.heedsLinks && response.StatusCode/100 == 2 && nextLinkOf(response.Header) != "" {
			return final{errors.New("the response links to a next page, which a file cannot have; " +
				"for an API set file_format: json and pagination: enabled, or for this page alone pagination_link_header: disabled")}
		}
		switch object := (files.Object{Name: s.name, Version: validatorOf(response)}); response.StatusCode {
		case http.StatusOK:
			d, err := s.save(response)
			if err != nil {
				return err
			}
			objects = []files.Object{d.Object}
		case http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
			if _, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes 0-0/%d", &object.Size); err == nil && object.Size > 0 && object.Version != "" && !mayChangeUnseen(response) {
				objects = []files.Object{object}
			}
		default:
			return final{statusError(response)}
		}
		return nil
	}
	if err = s.do(ctx, s.rangeCall(0, 0), use); err == nil && objects == nil {
		err = s.do(ctx, call{url: s.base}, use)
	}
	return objects, err
}

func (s *fileStore) find(matches func(*download) bool) *download {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.downloads, matches); i >= 0 {
		return s.downloads[i]
	}
	return nil
}

func (s *fileStore) save(response *http.Response) (*download, error) {
	// A time is too coarse to prove that nothing has changed.
	validator := validatorOf(response)
	if d := s.find(func(d *download) bool { return d.validator == validator }); d != nil && strings.HasPrefix(validator, "etag") {
		return d, nil
	}
	file, err := os.CreateTemp("", "pimento-download-")
	if err != nil {
		return nil, final{err}
	} else if err := os.Remove(file.Name()); err != nil {
		return nil, final{errors.Join(err, file.Close())}
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(response.Body, s.maxBytes+1))
	if size > s.maxBytes {
		err = final{fmt.Errorf("the file is larger than max_download_bytes (%d)", s.maxBytes)}
	}
	if err != nil {
		return nil, errors.Join(withoutURL(err), file.Close())
	}
	d := &download{files.Object{Name: s.name, Size: size, Version: downloadPrefix + hex.EncodeToString(hash.Sum(nil))}, validator, file}
	if same := s.find(func(old *download) bool { return old.Object == d.Object && old.validator == validator }); same != nil {
		return same, file.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.downloads = append(slices.Delete(s.downloads, 0, max(len(s.downloads)+1-keptDownloads, 0)), d)
	return d, nil
}

func (s *fileStore) Open(ctx context.Context, object files.Object) (io.ReadCloser, error) {
	if strings.HasPrefix(object.Version, downloadPrefix) {
		return s.openDownload(object)
	}
	return s.pin(object).Open(ctx), nil
}

func (s *fileStore) OpenRanges(ctx context.Context, object files.Object) (files.Ranges, error) {
	if strings.HasPrefix(object.Version, downloadPrefix) {
		return s.openDownload(object)
	}
	return s.pin(object).OpenRanges(ctx), nil
}

type downloadReader struct{ *io.SectionReader }

func (downloadReader) Close() error { return nil }

func (s *fileStore) openDownload(object files.Object) (downloadReader, error) {
	d := s.find(func(d *download) bool { return d.Version == object.Version })
	if d == nil {
		return downloadReader{}, ranged.ErrChanged
	}
	return downloadReader{io.NewSectionReader(d.file, 0, d.Size)}, nil
}

func (s *fileStore) pin(object files.Object) ranged.Object {
	return ranged.Object{Size: object.Size, Stall: s.timeout, Fetch: func(ctx context.Context, first, last int64) (body io.ReadCloser, err error) {
		err = s.do(ctx, s.rangeCall(first, last), func(response *http.Response) error {
			isWhole := response.StatusCode == http.StatusOK && first == 0 && response.ContentLength == object.Size
			isRange := response.StatusCode == http.StatusPartialContent && response.Header.Get("Content-Range") == ranged.ContentRange(first, last, object.Size)
			if (isWhole || isRange) && validatorOf(response) == object.Version {
				body = response.Body
				return nil
			}
			if discard(response); response.StatusCode/100 != 2 && response.StatusCode != http.StatusRequestedRangeNotSatisfiable {
				return final{statusError(response)}
			}
			return final{ranged.ErrChanged}
		})
		return body, err
	}}
}
