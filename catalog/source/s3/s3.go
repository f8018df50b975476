package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/catalog/source/ranged"
	"pimento/catalog/spicepod"
	"pimento/storage/objstore/s3client"
)

func init() {
	source.Register("s3", func(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
		_, location := params.From(dataset)
		if !namesBucket(location) {
			return nil, errors.New("from names no bucket: write s3://BUCKET/PATH")
		}
		settings := readSettings(params)
		if err := settings.Check(); err != nil {
			return nil, err
		}
		if dataset.FollowsChanges() {
			return openPrefix(NewStore(settings), location, dataset, params)
		}
		params.Unused("refresh_mode is not changes", changesKeys...)
		return files.New(NewStore(settings), location, dataset, params)
	})
	files.RegisterStore("s3", openByEnvironment)
}

func namesBucket(location string) bool {
	bucket, _, _ := strings.Cut(location, "/")
	return bucket != "" && !strings.ContainsAny(bucket, "*?[{@ ")
}

// openByEnvironment leaves credentials to the AWS chain, so that no statement, and so no log, has a secret.
func openByEnvironment(location string) (files.Store, error) {
	if !namesBucket(location) {
		return nil, errors.New("the URL names no bucket: write s3://BUCKET/PATH")
	}
	s := s3client.Settings{Endpoint: cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")),
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")), AllowHTTP: os.Getenv("AWS_ALLOW_HTTP") == "true"}
	if s.PathStyle = s.Endpoint != ""; strings.HasPrefix(s.Endpoint, "http://") && !s.AllowHTTP {
		return nil, errors.New("the S3 endpoint has no TLS: use https, or start the server with AWS_ALLOW_HTTP=true")
	}
	return NewStore(s), s.Check()
}

func readSettings(params *spicepod.ParamReader) s3client.Settings {
	s := s3client.Settings{
		Endpoint: params.Text("s3_endpoint", ""), Region: params.Text("s3_region", s3client.DefaultRegion),
		AllowHTTP: params.Bool("allow_http", false), Timeout: params.Duration("client_timeout", s3client.DefaultTimeout),
		Key: params.Secret("s3_key"), Secret: params.Secret("s3_secret"), SessionToken: params.Secret("s3_session_token"),
	}
	if auth := params.OneOf("s3_auth", "public", "key", "iam_role"); params.Text("s3_auth", "") != "" {
		s.Auth = s3client.Auth(auth)
	}
	styles := []string{"vhost", "path"}
	if s.Endpoint != "" {
		styles = []string{"path", "vhost"}
	}
	s.PathStyle = params.OneOf("s3_url_style", styles...) == "path"
	if params.Text("s3_iam_role_source", "auto") != "auto" {
		params.Fail("s3_iam_role_source", "only auto is supported")
	}
	params.Ignore("s3_versioning")
	return s
}

// Store is a files.Store whose paths have the form bucket/key.
type Store struct {
	settings s3client.Settings
	client   atomic.Pointer[s3client.Client]
}

// NewStore does no I/O.
func NewStore(settings s3client.Settings) *Store {
	if settings.Timeout <= 0 {
		settings.Timeout = s3client.DefaultTimeout
	}
	return &Store{settings: settings}
}

func (s *Store) connect(ctx context.Context) (*s3client.Client, error) {
	if client := s.client.Load(); client != nil {
		return client, nil
	}
	client, err := s3client.New(ctx, s.settings)
	if err == nil {
		s.client.Store(client)
	}
	return client, err
}

// Close implements files.Store.
func (s *Store) Close() {
	if client := s.client.Swap(nil); client != nil {
		client.Close()
	}
}

// List implements files.Store.
func (s *Store) List(ctx context.Context, path string) ([]files.Object, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	objects, err := s.list(ctx, client, path)
	return objects, s.explainListing(err, path)
}

func (s *Store) explainListing(err error, path string) error {
	if err == nil {
		return nil
	} else if s3client.Status(err) == http.StatusForbidden {
		s.Close() // the next attempt looks for credentials again
	}
	return fmt.Errorf("could not list s3://%s: %w", path, explain(err, "s3:ListBucket"))
}

// explain names the permission that a request needs, if it has been denied.
func explain(err error, permission string) error {
	if failure, ok := errors.AsType[smithy.APIError](err); ok && strings.HasPrefix(failure.ErrorCode(), "AccessDenied") {
		return fmt.Errorf("%w; allow the credentials %s", s3client.Brief(err), permission)
	}
	return s3client.Brief(err)
}

func (s *Store) list(ctx context.Context, client *s3client.Client, path string) (objects []files.Object, err error) {
	bucket, key, _ := strings.Cut(path, "/")
	var denied error
	if key != "" && !strings.HasSuffix(key, "/") {
		head, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key})
		switch status := s3client.Status(err); {
		case err == nil && aws.ToInt64(head.ContentLength) > 0:
			return []files.Object{{Name: path, Size: *head.ContentLength, Version: aws.ToString(head.ETag)}}, nil
		case err == nil: // an empty file, unless it only marks a folder
			objects = []files.Object{{Name: path, Version: aws.ToString(head.ETag)}}
		case status == http.StatusForbidden: // a policy may grant only what is under the folder
			denied = err
		case status != http.StatusNotFound:
			return nil, err
		}
		key += "/"
	}
	switch under, err := s.listPrefix(ctx, client, bucket+"/"+key, false); {
	case objects != nil && s3client.Status(err) == http.StatusForbidden:
		return objects, nil
	case err != nil || under != nil:
		return objectsOf(under), err
	}
	return objects, denied
}

// listed is an object with the time of its upload.
type listed struct {
	files.Object
	modified time.Time
}

func objectsOf(all []listed) (objects []files.Object) {
	for _, object := range all {
		objects = append(objects, object.Object)
	}
	return objects
}

// listPrefix returns the objects whose paths start with a text, or only the first of them.
func (s *Store) listPrefix(ctx context.Context, client *s3client.Client, start string, onlyFirst bool) (objects []listed, err error) {
	bucket, prefix, _ := strings.Cut(start, "/")
	input := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix}
	if onlyFirst {
		input.MaxKeys = aws.Int32(1)
	}
	err = s.eachPage(ctx, client, input, func(page *s3.ListObjectsV2Output) bool {
		for _, object := range page.Contents {
			if key := aws.ToString(object.Key); !strings.HasSuffix(key, "/") {
				objects = append(objects, listed{files.Object{Name: bucket + "/" + key, Size: aws.ToInt64(object.Size), Version: aws.ToString(object.ETag)}, aws.ToTime(object.LastModified)})
			}
		}
		return !onlyFirst || len(page.Contents) == 0
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// eachPage passes on the pages of a listing for as long as more are wanted.
func (s *Store) eachPage(ctx context.Context, client *s3client.Client, input *s3.ListObjectsV2Input, wantsMore func(*s3.ListObjectsV2Output) bool) error {
	for {
		// The client's own timeout ends with the response's headers.
		pageCtx, cancel := context.WithTimeout(ctx, s.settings.Timeout)
		page, err := client.ListObjectsV2(pageCtx, input)
		if cancel(); err != nil || !wantsMore(page) || !aws.ToBool(page.IsTruncated) {
			return err
		} else if next := aws.ToString(page.NextContinuationToken); next == "" || next == aws.ToString(input.ContinuationToken) {
			return errors.New("the server cut the listing short and gave no way to continue it")
		}
		input.ContinuationToken = page.NextContinuationToken
	}
}

// Open implements files.Store.
func (s *Store) Open(ctx context.Context, object files.Object) (io.ReadCloser, error) {
	return s.pin(object).Open(ctx), nil
}

// OpenRanges implements files.Store.
func (s *Store) OpenRanges(ctx context.Context, object files.Object) (files.Ranges, error) {
	return s.pin(object).OpenRanges(ctx), nil
}

func (s *Store) pin(object files.Object) ranged.Object {
	bucket, key, _ := strings.Cut(object.Name, "/")
	return ranged.Object{Size: object.Size, Stall: s.settings.Timeout, Fetch: func(ctx context.Context, first, last int64) (io.ReadCloser, error) {
		client, err := s.connect(ctx)
		if err != nil {
			return nil, err
		}
		input := &s3.GetObjectInput{Bucket: &bucket, Key: &key, Range: aws.String(fmt.Sprintf("bytes=%d-%d", first, last))}
		if object.Version != "" {
			input.IfMatch = &object.Version
		}
		got, err := client.GetObject(ctx, input)
		switch status := s3client.Status(err); {
		case status == http.StatusPreconditionFailed || status == http.StatusNotFound || status == http.StatusRequestedRangeNotSatisfiable:
			return nil, ranged.ErrChanged
		case err != nil:
			return nil, explain(err, "s3:GetObject")
		}
		isWhole := got.ContentRange == nil && first == 0 && aws.ToInt64(got.ContentLength) == object.Size
		// Not every server honours If-Match.
		if tag := aws.ToString(got.ETag); tag != "" && object.Version != "" && strings.Trim(tag, `"`) != strings.Trim(object.Version, `"`) {
			return nil, errors.Join(ranged.ErrChanged, got.Body.Close())
		} else if !isWhole && aws.ToString(got.ContentRange) != ranged.ContentRange(first, last, object.Size) {
			return nil, errors.Join(errors.New("the server sent other bytes than those that were asked for"), got.Body.Close())
		}
		return got.Body, nil
	}}
}
