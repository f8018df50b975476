package s3

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"pimento/catalog/source/ranged"
	"pimento/storage/objstore/s3client"
)

// Get reads an object whose size is not known. It fails with fs.ErrNotExist if there is none.
func (s *Store) Get(ctx context.Context, path string) (io.ReadCloser, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	bucket, key, _ := strings.Cut(path, "/")
	ctx, cancel := context.WithCancel(ctx)
	got, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: &key})
	if err == nil {
		return ranged.Watch(got.Body, s.settings.Timeout, cancel), nil
	}
	cancel()
	if _, isMissing := errors.AsType[*types.NoSuchKey](err); isMissing {
		return nil, fs.ErrNotExist
	}
	return nil, explain(err, "s3:GetObject")
}

// Put writes an object. If it mustBeNew, it fails with fs.ErrExist where there is one, or another is being written.
func (s *Store) Put(ctx context.Context, path string, data []byte, mustBeNew bool) error {
	client, err := s.connect(ctx)
	if err != nil {
		return err
	}
	bucket, key, _ := strings.Cut(path, "/")
	input := &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(data)}
	if mustBeNew {
		input.IfNoneMatch = aws.String("*")
	}
	_, err = client.PutObject(ctx, input)
	if status := s3client.Status(err); mustBeNew && (status == http.StatusPreconditionFailed || status == http.StatusConflict) {
		return fs.ErrExist
	} else if err != nil {
		return explain(err, "s3:PutObject")
	}
	return nil
}

// Remove deletes an object, if there is one.
func (s *Store) Remove(ctx context.Context, path string) error {
	client, err := s.connect(ctx)
	if err != nil {
		return err
	}
	bucket, key, _ := strings.Cut(path, "/")
	if _, err = client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &bucket, Key: &key}); err != nil {
		return explain(err, "s3:DeleteObject")
	}
	return nil
}

// Children returns the names of what is directly in a folder. Those of folders end with a slash.
func (s *Store) Children(ctx context.Context, folder string) (names []string, _ error) {
	client, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	bucket, prefix, _ := strings.Cut(folder+"/", "/")
	add := func(key *string) {
		if name := strings.TrimPrefix(aws.ToString(key), prefix); name != "" {
			names = append(names, name)
		}
	}
	err = s.eachPage(ctx, client, &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix, Delimiter: aws.String("/")}, func(page *s3.ListObjectsV2Output) bool {
		for _, object := range page.Contents {
			add(object.Key)
		}
		for _, inner := range page.CommonPrefixes {
			add(inner.Prefix)
		}
		return true
	})
	return names, s.explainListing(err, folder)
}
