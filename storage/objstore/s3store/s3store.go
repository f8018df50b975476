package s3store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"pimento/storage/objstore"
	"pimento/storage/objstore/s3client"
)

func init() { objstore.Register("s3", open) }

// A request is tried so many times, with pauses that double from about firstPause.
const (
	attempts   = 5
	firstPause = 100 * time.Millisecond
)

type store struct {
	client *s3client.Client
	remote objstore.Remote
	// prefix is empty or ends with a slash.
	bucket, prefix string
	scratchDir     string

	mu sync.Mutex
	// unfinished has the IDs of the multipart uploads that List has seen, by object name.
	unfinished map[string][]string
}

func open(url string, remote objstore.Remote, scratchDir string) (objstore.Store, error) {
	s := &store{remote: remote, scratchDir: scratchDir, unfinished: map[string][]string{}}
	s.bucket, s.prefix, _ = strings.Cut(strings.TrimPrefix(url, "s3://")+"/", "/")
	settings := s3client.Settings{Endpoint: remote.Endpoint, PathStyle: remote.Endpoint != "", AllowHTTP: remote.AllowHTTP, Timeout: remote.Timeout,
		Region: cmp.Or(remote.Region, os.Getenv("AWS_REGION")), Auth: s3client.Role}
	if remote.Key != "" {
		settings.Auth, settings.Key, settings.Secret, settings.SessionToken = s3client.Key, remote.Key, remote.Secret, remote.SessionToken
	}
	var err error
	s.client, err = s3client.New(context.Background(), settings, func(o *s3.Options) {
		o.HTTPClient.(*http.Client).Timeout = remote.Timeout
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			// The default quota would end retries for all after one outage.
			o.MaxAttempts, o.RateLimiter = attempts, ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return pause(attempt), nil })
		})
	})
	if err == nil && remote.CreatesBuckets {
		err = s.createBucket()
	}
	if err != nil {
		return nil, s.brief(err)
	}
	return s, nil
}

// pause is the wait after an attempt, of which the first is 1.
func pause(attempt int) time.Duration {
	return (firstPause/2 + rand.N(firstPause)) << max(attempt-1, 0)
}

func errorCode(err error) string {
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.ErrorCode()
	}
	return ""
}

// brief words an error without the credentials, which a server may repeat.
func (s *store) brief(err error) error {
	message := s3client.Brief(err).Error()
	for _, secret := range []string{s.remote.SessionToken, s.remote.Secret, s.remote.Key} {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "********")
		}
	}
	return errors.New(message)
}

func (s *store) failure(op, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errorCode(err) == "NoSuchKey":
		return &fs.PathError{Op: op, Path: s.Path(name), Err: fs.ErrNotExist}
	}
	return fmt.Errorf("could not %s %s: %w", op, s.Path(name), s.brief(err))
}

func (s *store) key(name string) *string { return aws.String(s.prefix + name) }

// Path implements objstore.Store.
func (s *store) Path(name string) string { return "s3://" + path.Join(s.bucket, s.prefix, name) }

// SyncNames implements objstore.Store. A name is durable with its object.
func (s *store) SyncNames(string) error { return nil }

// Remove implements objstore.Store.
func (s *store) Remove(name string) error {
	defer recent.forget(s, name)
	s.mu.Lock()
	uploads := s.unfinished[name]
	delete(s.unfinished, name)
	s.mu.Unlock()
	for _, id := range uploads {
		// Parts that stay cost money but do no harm, and the right to abort may not have been granted.
		_ = s.abort(name, id)
	}
	_, err := s.client.DeleteObject(context.Background(), &s3.DeleteObjectInput{Bucket: &s.bucket, Key: s.key(name)})
	if errorCode(err) == "NoSuchKey" {
		return nil
	}
	return s.failure("remove", name, err)
}

func (s *store) abort(name, id string) error {
	_, err := s.client.AbortMultipartUpload(context.Background(), &s3.AbortMultipartUploadInput{Bucket: &s.bucket, Key: s.key(name), UploadId: &id})
	if errorCode(err) == "NoSuchUpload" {
		return nil
	}
	return s.failure("abandon the upload of", name, err)
}

// List implements objstore.Store. As on a disk, it includes what a crash has left half written, for Remove.
func (s *store) List(dir string) ([]string, error) {
	prefix := s.prefix
	if dir != "." {
		prefix += dir + "/"
	}
	names := s.listUnfinished(prefix)
	pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix},
		func(o *s3.ListObjectsV2PaginatorOptions) { o.StopOnDuplicateToken = true })
	for pages.HasMorePages() {
		page, err := pages.NextPage(context.Background())
		if err == nil && aws.ToBool(page.IsTruncated) && !pages.HasMorePages() { // the SDK takes that for the end
			err = errors.New("the server cut the listing short and gave no way to continue it")
		}
		if err != nil {
			return nil, s.failure("list", dir, err)
		}
		for _, object := range page.Contents {
			// Consoles and some servers show a folder as an object.
			if key := aws.ToString(object.Key); strings.HasPrefix(key, prefix) && !strings.HasSuffix(key, "/") {
				names = append(names, key[len(s.prefix):])
			}
		}
	}
	slices.Sort(names) // a directory bucket lists in no order
	return slices.Compact(names), nil
}

// listUnfinished does what it can: the call needs a permission of its own, and not every server has it.
func (s *store) listUnfinished(prefix string) (names []string) {
	pages := s3.NewListMultipartUploadsPaginator(s.client, &s3.ListMultipartUploadsInput{Bucket: &s.bucket, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(context.Background(), func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
		if err != nil || len(page.Uploads) == 0 {
			break
		}
		s.mu.Lock()
		for _, upload := range page.Uploads {
			if key := aws.ToString(upload.Key); strings.HasPrefix(key, prefix) {
				name := key[len(s.prefix):]
				names, s.unfinished[name] = append(names, name), append(s.unfinished[name], aws.ToString(upload.UploadId))
			}
		}
		s.mu.Unlock()
	}
	return names
}
