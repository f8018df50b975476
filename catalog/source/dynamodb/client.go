package dynamodb

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/url"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/aws/smithy-go"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/storage/objstore/s3client"
)

const (
	// callTimeout bounds a request, with the SDK's own retries.
	callTimeout = time.Minute
	// A request that is throttled is made again after up to firstBackoff, doubling to lastBackoff, until throttleTime is over.
	firstBackoff, lastBackoff, throttleTime = 100 * time.Millisecond, 5 * time.Second, 2 * time.Minute
)

func readSettings(params *spicepod.ParamReader) s3client.Settings {
	s := s3client.Settings{Region: params.Text("dynamodb_aws_region", ""), Endpoint: params.Text("endpoint_url", ""), AllowHTTP: true,
		Key: params.Secret("dynamodb_aws_access_key_id"), Secret: params.Secret("dynamodb_aws_secret_access_key"), SessionToken: params.Secret("dynamodb_aws_session_token")}
	if s.Auth = s3client.Auth(params.OneOf("dynamodb_aws_auth", "iam_role", "key")); !params.Has("dynamodb_aws_auth") && s.Key+s.Secret != "" {
		s.Auth = s3client.Key
	}
	if s.Region == "" {
		params.Fail("dynamodb_aws_region", "it is required")
	}
	if s.Auth == s3client.Key && (s.Key == "" || s.Secret == "") {
		params.Fail("dynamodb_aws_auth", "a key needs both dynamodb_aws_access_key_id and dynamodb_aws_secret_access_key")
	} else if s.Check() != nil {
		params.Fail("endpoint_url", "it must have the form https://host[:port]")
	}
	return s
}

type clients struct {
	tables  *dynamodb.Client
	streams *dynamodbstreams.Client
	close   func()
}

// link makes the clients when they are first needed, since finding a role's credentials is I/O.
type link struct {
	settings s3client.Settings
	mu       sync.Mutex
	clients  *clients
}

func (l *link) connect(ctx context.Context) (*clients, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clients != nil {
		return l.clients, nil
	}
	model, err := s3client.New(ctx, l.settings) // for its credentials and its transport
	if err != nil {
		return nil, err
	}
	o := model.Options()
	retryer := retry.NewStandard(func(o *retry.StandardOptions) {
		o.RateLimiter, o.MaxBackoff = ratelimit.None, firstBackoff
	})
	l.clients = &clients{
		dynamodb.New(dynamodb.Options{Region: o.Region, BaseEndpoint: o.BaseEndpoint, Credentials: o.Credentials, HTTPClient: o.HTTPClient, Retryer: retryer}),
		dynamodbstreams.New(dynamodbstreams.Options{Region: o.Region, BaseEndpoint: o.BaseEndpoint, Credentials: o.Credentials, HTTPClient: o.HTTPClient, Retryer: retryer}),
		model.Close}
	return l.clients, nil
}

// Close implements source.Source. The next request looks for credentials again.
func (l *link) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clients != nil {
		l.clients.close()
	}
	l.clients = nil
}

// call makes a request, and repeats it while it is throttled. action is its name in a policy.
func call[T any](ctx context.Context, l *link, action string, request func(context.Context, *clients) (T, error)) (result T, _ error) {
	c, err := l.connect(ctx)
	if err != nil {
		return result, err
	}
	for backoff, start := firstBackoff, time.Now(); ; backoff = min(2*backoff, lastBackoff) {
		attempt, cancel := context.WithTimeout(ctx, callTimeout)
		result, err = request(attempt, c)
		if cancel(); err == nil {
			return result, nil
		} else if !isThrottle(err) || time.Since(start) > throttleTime {
			return result, l.explain(err, action)
		} else if err := sleep(ctx, backoff/2+rand.N(backoff/2)); err != nil {
			return result, err
		}
	}
}

func isThrottle(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err) == aws.TrueTernary
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// The service's error codes.
const (
	notFound        = "ResourceNotFoundException"
	expiredIterator = "ExpiredIteratorException"
	trimmed         = "TrimmedDataAccessException"
)

func codeOf(err error) string {
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.ErrorCode()
	}
	return ""
}

func (l *link) explain(err error, action string) error {
	failure := pgerror.New(pgerror.FdwError, "DynamoDB's %s has failed: %v", action, s3client.Brief(err)).Because(err)
	_, isLinks := errors.AsType[*url.Error](err)
	switch code := codeOf(err); {
	case isLinks:
		failure.Code = pgerror.ConnectionFailure
	case isThrottle(err):
		return failure.WithHint("Give the table more read capacity. A shard of its stream serves only two readers.")
	case code == "AccessDeniedException":
		failure.Code = pgerror.InsufficientPrivilege
		return failure.WithHint("Allow dynamodb:%s on the table and its stream.", action)
	case code == "UnrecognizedClientException" || code == "InvalidSignatureException" || code == "ExpiredTokenException":
		l.Close()
		failure.Code = pgerror.InvalidAuthorizationSpecification
		return failure.WithHint("Check dynamodb_aws_auth and the key.")
	}
	return failure
}
