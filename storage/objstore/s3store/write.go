package s3store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/errgroup"

	"pimento/storage/objstore"
)

const (
	// Parts start at partBytes and double every partsPerSize, since S3 takes 10,000.
	partBytes    = 8 << 20
	partsPerSize = 1000
	// parallelParts is how many of an object's parts are on their way at once.
	parallelParts = 4
	// tokenKey names the metadata by which a writer knows the object that it has sent in parts.
	tokenKey = "upload"
)

// writer sends a small object in one request, and a large one in parts as they fill.
type writer struct {
	*store
	name    string
	pending *spool
	// uploadID is nil until a part is full. failed then ends with the first part that fails.
	uploadID *string
	token    string
	parts    []*types.CompletedPart
	sending  *errgroup.Group
	failed   context.Context
	// err is the first failure, which every later call repeats.
	err   error
	ended bool
}

// Create implements objstore.Store. Sync ends the object: nothing more can be written.
func (s *store) Create(name string) (objstore.Writer, error) {
	return &writer{store: s, name: name, pending: &spool{dir: s.scratchDir}}, nil
}

func (w *writer) Write(p []byte) (n int, _ error) {
	if w.ended {
		return 0, fs.ErrClosed
	}
	for n < len(p) && w.err == nil {
		room := int64(partBytes)<<(len(w.parts)/partsPerSize) - w.pending.size
		if room == 0 {
			w.err = w.sendPart()
			continue
		}
		size := int(min(room, int64(len(p)-n)))
		if w.err = w.pending.write(p[n : n+size]); w.err == nil {
			n += size
		}
	}
	return n, w.err
}

func (w *writer) sendPart() error {
	if w.uploadID == nil {
		w.token = rand.Text()
		out, err := w.client.CreateMultipartUpload(context.Background(),
			&s3.CreateMultipartUploadInput{Bucket: &w.bucket, Key: w.key(w.name), Metadata: map[string]string{tokenKey: w.token}})
		if err != nil {
			return w.failure("write", w.name, err)
		}
		w.uploadID = aws.String(aws.ToString(out.UploadId))
		w.sending, w.failed = errgroup.WithContext(context.Background())
		w.sending.SetLimit(parallelParts)
	}
	body, part := w.pending, &types.CompletedPart{PartNumber: aws.Int32(int32(len(w.parts) + 1))}
	w.pending, w.parts = &spool{dir: w.scratchDir}, append(w.parts, part)
	w.sending.Go(func() error {
		defer body.release()
		out, err := w.client.UploadPart(context.Background(), &s3.UploadPartInput{Bucket: &w.bucket, Key: w.key(w.name),
			UploadId: w.uploadID, PartNumber: part.PartNumber, Body: body.reader()}, w.signing(body))
		if err == nil {
			part.ETag = out.ETag
		}
		return w.failure("write", w.name, err)
	})
	return context.Cause(w.failed)
}

// signing says whether a body is signed, which the SDK would decide by whether there is TLS.
func (s *store) signing(body *spool) func(*s3.Options) {
	setHash := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		if s.remote.UnsignedPayload {
			return next.HandleInitialize(v4.SetPayloadHash(ctx, "UNSIGNED-PAYLOAD"), in)
		}
		hash := sha256.New()
		if _, err := io.Copy(hash, body.reader()); err != nil {
			return middleware.InitializeOutput{}, middleware.Metadata{}, err
		}
		return next.HandleInitialize(v4.SetPayloadHash(ctx, hex.EncodeToString(hash.Sum(nil))), in)
	}
	return s3.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("PayloadHash", setHash), middleware.After)
	})
}

func (w *writer) complete() error {
	defer recent.forget(w.store, w.name)
	if w.uploadID == nil {
		_, err := w.client.PutObject(context.Background(), &s3.PutObjectInput{Bucket: &w.bucket, Key: w.key(w.name), Body: w.pending.reader()}, w.signing(w.pending))
		return w.failure("write", w.name, err)
	}
	if err := w.sendPart(); err != nil {
		return err
	} else if err := w.sending.Wait(); err != nil {
		return err
	}
	var whole types.CompletedMultipartUpload
	for _, part := range w.parts {
		whole.Parts = append(whole.Parts, *part)
	}
	_, err := w.client.CompleteMultipartUpload(context.Background(),
		&s3.CompleteMultipartUploadInput{Bucket: &w.bucket, Key: w.key(w.name), UploadId: w.uploadID, MultipartUpload: &whole})
	if err != nil && !w.hasArrived() {
		return w.failure("write", w.name, err)
	}
	w.uploadID = nil
	return nil
}

// hasArrived finds out whether an upload was completed by an attempt whose answer was lost. Some servers refuse the next with NoSuchUpload.
func (w *writer) hasArrived() bool {
	head, err := w.client.HeadObject(context.Background(), &s3.HeadObjectInput{Bucket: &w.bucket, Key: w.key(w.name)})
	return err == nil && head.Metadata[tokenKey] == w.token
}

func (w *writer) Sync() error {
	if !w.ended && w.err == nil {
		w.err = w.complete()
	}
	// The next start sweeps up the parts that cannot be removed now.
	_ = w.Abandon()
	return w.err
}

// Close does not repeat the error of Sync.
func (w *writer) Close() error {
	if w.ended {
		return nil
	}
	return w.Sync()
}

// Abandon ends the writer without making an object.
func (w *writer) Abandon() error {
	if w.ended {
		return nil
	}
	w.ended = true
	w.pending.release()
	if w.uploadID == nil {
		return nil
	}
	return errors.Join(w.sending.Wait(), w.abort(w.name, *w.uploadID))
}
