// Package s3client builds the client of S3, or of a server that speaks its protocol, from a user's settings.
package s3client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// Auth says where credentials come from.
type Auth string

// The values are spelled as in a spicepod.
const (
	// Auto is Key if there is one, or else Role if the AWS chain has credentials, or else Public.
	Auto   Auth = ""
	Public Auth = "public"
	Key    Auth = "key"
	// Role is the AWS chain: the environment, the shared files, web identity, and the container's or the instance's role.
	Role Auth = "iam_role"
)

// Defaults of Settings.
const (
	DefaultRegion  = "us-east-1"
	DefaultTimeout = 30 * time.Second
)

// idleConnections lets a scan's workers keep their connections between ranges.
const idleConnections = 64

// Settings describe a server. The zero value is AWS.
type Settings struct {
	Endpoint, Region string
	// AllowHTTP permits an endpoint without TLS.
	AllowHTTP bool
	// PathStyle puts the bucket in the path, and not in the host's name.
	PathStyle                 bool
	Auth                      Auth
	Key, Secret, SessionToken string
	// Timeout is the longest wait for the start of a response.
	Timeout time.Duration
}

// Check finds the faults that need no I/O.
func (s Settings) Check() error {
	if s.Endpoint != "" {
		u, err := url.Parse(s.Endpoint)
		switch {
		case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "":
			return errors.New("the S3 endpoint must have the form https://host[:port]")
		case u.Scheme == "http" && !s.AllowHTTP:
			return errors.New("the S3 endpoint has no TLS: use https, or set allow_http: true")
		}
	}
	if s.usesKey() && (s.Key == "" || s.Secret == "") {
		return errors.New("an S3 access key needs both the key and its secret")
	}
	return nil
}

func (s Settings) usesKey() bool {
	return s.Auth == Key || s.Auth == Auto && s.Key+s.Secret+s.SessionToken != ""
}

// Client is an S3 client with connections of its own.
type Client struct {
	*s3.Client
	transport *http.Transport
}

// Close releases idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// New builds a client. Only the AWS chain does any I/O here: with a key, or for a public bucket, no AWS configuration is read.
func New(ctx context.Context, s Settings, adjustments ...func(*s3.Options)) (*Client, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	s.Region = cmp.Or(s.Region, DefaultRegion)
	provider, err := s.credentials(ctx)
	if err != nil {
		return nil, err
	}
	transport := awshttp.NewBuildableClient().GetTransport()
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = cmp.Or(s.Timeout, DefaultTimeout), idleConnections
	options := s3.Options{
		Region: s.Region, Credentials: provider, UsePathStyle: s.PathStyle,
		// A redirect would take the session token to another host.
		HTTPClient: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		// Many servers other than AWS refuse the optional checksums.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if s.Endpoint != "" {
		options.BaseEndpoint = &s.Endpoint
	}
	return &Client{s3.New(options, adjustments...), transport}, nil
}

func (s Settings) credentials(ctx context.Context) (aws.CredentialsProvider, error) {
	if s.usesKey() {
		return credentials.NewStaticCredentialsProvider(s.Key, s.Secret, s.SessionToken), nil
	} else if s.Auth == Public {
		return aws.AnonymousCredentials{}, nil
	}
	chain, err := config.LoadDefaultConfig(ctx, config.WithRegion(s.Region))
	if err != nil {
		return nil, fmt.Errorf("could not read the AWS configuration: %w", err)
	}
	if _, err = chain.Credentials.Retrieve(ctx); err == nil {
		return chain.Credentials, nil
	} else if s.Auth == Auto && ctx.Err() == nil {
		return aws.AnonymousCredentials{}, nil
	}
	return nil, fmt.Errorf("could not find AWS credentials: %w", err)
}

// Status returns the HTTP status with which a request has failed, or 0.
func Status(err error) int {
	if failure, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		return failure.HTTPStatusCode()
	}
	return 0
}

// Brief takes the SDK's wrappers off an error, which is not nil.
func Brief(err error) error {
	if failure, ok := errors.AsType[*awshttp.ResponseError](err); ok && failure.HTTPStatusCode() == http.StatusMovedPermanently {
		return fmt.Errorf("the bucket is in another region: set the region to %q", failure.Response.Header.Get("X-Amz-Bucket-Region"))
	} else if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return fmt.Errorf("%s: %s", failure.ErrorCode(), cmp.Or(failure.ErrorMessage(), http.StatusText(Status(err))))
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		return errors.New(failure.Err.Error())
	}
	return err
}
