// Package seaweedfs runs a real S3 server. It is apart from peers so that other tests need not link the AWS SDK.
package seaweedfs

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"pimento/storage/objstore"
	"pimento/storage/objstore/s3client"
	"pimento/tests/peers"
	"pimento/tests/process"
)

// Server is a running S3 server. Its key may do anything, and anyone may read the bucket "open".
type Server struct {
	Settings s3client.Settings
	Client   *s3client.Client
	// Catalog is the URL of its Iceberg REST catalog, if it has one.
	Catalog string
	process *process.Process
}

const identities = `{"identities": [
	{"name": "tester", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "Write", "List", "Tagging"]},
	{"name": "anonymous", "actions": ["Read:open", "List:open"]}]}`

// Start serves some empty buckets on free loopback ports until the test ends.
func Start(t testing.TB, buckets ...string) *Server {
	t.Helper()
	return start(t, false, buckets)
}

// StartWithCatalog also serves an Iceberg REST catalog. That does not refuse a wrong key, so other servers have none.
func StartWithCatalog(t testing.TB, buckets ...string) *Server {
	t.Helper()
	return start(t, true, buckets)
}

func start(t testing.TB, hasCatalog bool, buckets []string) *Server {
	t.Helper()
	s, err := launch(t.Context(), t.TempDir(), hasCatalog, buckets)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Launch is Start outside a test. The server keeps its files in dir, and must be closed.
func Launch(ctx context.Context, dir string, buckets ...string) (*Server, error) {
	return launch(ctx, dir, false, buckets)
}

func launch(ctx context.Context, dir string, hasCatalog bool, buckets []string) (_ *Server, err error) {
	prefix, err := peers.CondaPrefix("seaweedfs", "4.18")
	s := &Server{Settings: s3client.Settings{AllowHTTP: true, PathStyle: true, Auth: s3client.Key, Key: "test-access-key", Secret: "test-secret-key"}}
	if err := errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "s3.json"), fmt.Appendf(nil, identities, s.Settings.Key, s.Settings.Secret), 0o600)); err != nil {
		return nil, err
	}
	cmd := exec.Command(filepath.Join(prefix, "bin", "weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0", "-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir, "AWS_EC2_METADATA_DISABLED=true"}
	var held []net.Listener // so that the ports differ
	ports := []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port", "s3.port.grpc"}
	if hasCatalog {
		ports = append(ports, "s3.port.iceberg")
	} else {
		cmd.Args = append(cmd.Args, "-s3.port.iceberg=0")
	}
	for _, flag := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		held, cmd.Args = append(held, listener), append(cmd.Args, fmt.Sprintf("-%s=%d", flag, listener.Addr().(*net.TCPAddr).Port))
		switch flag {
		case "s3.port":
			s.Settings.Endpoint = "http://" + listener.Addr().String()
		case "s3.port.iceberg":
			s.Catalog = "http://" + listener.Addr().String()
		}
	}
	for _, listener := range held {
		_ = listener.Close() // or else the server says that its port is taken
	}
	if s.Client, err = s3client.New(ctx, s.Settings); err != nil {
		return nil, err
	} else if s.process, err = process.Start(cmd); err != nil {
		return nil, err
	}
	var refusal error
	err = s.process.Await(func() bool {
		_, refusal = s.Client.ListBuckets(ctx, nil, func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
		return refusal == nil || ctx.Err() != nil
	})
	for err = errors.Join(err, refusal); err == nil && len(buckets) > 0; buckets = buckets[1:] {
		_, err = s.Client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &buckets[0]})
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the server.
func (s *Server) Close() {
	s.Client.Close()
	s.process.Kill()
}

// Remote describes a place on the server, s3://BUCKET/PREFIX.
func (s *Server) Remote(url string) objstore.Remote {
	return objstore.Remote{URLs: []string{url}, Endpoint: s.Settings.Endpoint, Region: s3client.DefaultRegion, AllowHTTP: true,
		Key: s.Settings.Key, Secret: s.Settings.Secret, Timeout: time.Minute, UnsignedPayload: true}
}

// Put writes the object at bucket/key.
func (s *Server) Put(t testing.TB, path, contents string) {
	t.Helper()
	bucket, key, _ := strings.Cut(path, "/")
	if _, err := s.Client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(contents)}); err != nil {
		t.Fatal(err)
	}
}
