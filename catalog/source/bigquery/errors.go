package bigquery

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"cloud.google.com/go/bigquery"
	"google.golang.org/api/googleapi"

	"pimento/sql/pgerror"
)

// errLate is why a request's context ends when it has taken all of bigquery_timeout.
var errLate = errors.New("the request has timed out")

// fault is what the service says of a request or a job that has failed.
type fault struct {
	status          int
	reason, message string
}

func faultOf(err error) fault {
	if failure, ok := errors.AsType[*bigquery.Error](err); ok {
		return fault{reason: failure.Reason, message: failure.Message}
	}
	failure, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return fault{}
	}
	f := fault{status: failure.Code, message: failure.Message}
	if len(failure.Errors) > 0 {
		f.reason = failure.Errors[0].Reason
	}
	if f.message == "" { // the body is a proxy's page
		f.message = http.StatusText(f.status)
	}
	return f
}

// call makes a request, which the client repeats after passing faults until its context ends.
func call[T any](ctx context.Context, l *link, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.timeout, errLate)
	defer cancel()
	result, err := request(ctx)
	if err != nil {
		return result, l.explain(ctx, err)
	}
	return result, nil
}

func (l *link) explain(ctx context.Context, err error) error {
	f := faultOf(err)
	failure := pgerror.New(pgerror.FdwError, "BigQuery has failed: %v", err).Because(err)
	if f.reason != "" {
		failure.Message = "BigQuery has failed with " + f.reason + ": " + f.message
	} else if f.message != "" {
		failure.Message = "BigQuery has failed: " + f.message
	} else if broken, ok := errors.AsType[*url.Error](err); ok {
		failure.Code, failure.Message = pgerror.ConnectionFailure, "could not reach BigQuery: "+broken.Err.Error()
	} else if ctx.Err() != nil {
		failure.Code, failure.Message = pgerror.ConnectionFailure, "could not reach BigQuery: "+context.Cause(ctx).Error()
	}
	refused, lacksToken := errors.AsType[tokenError](err)
	switch {
	case errors.Is(context.Cause(ctx), errLate):
		return failure.WithHint("The request was retried for the %s of bigquery_timeout.", l.timeout)
	case ctx.Err() != nil:
	case lacksToken || f.status == http.StatusUnauthorized:
		l.Close() // a key's file may have been replaced
		if failure.Code = pgerror.InvalidAuthorizationSpecification; lacksToken {
			failure.Message = "could not get an access token for BigQuery: " + strings.ReplaceAll(refused.Error(), "\n", " ")
		}
		return failure.WithHint("Check the credentials. An access token lasts about an hour.")
	case f.reason == "accessDenied":
		failure.Code = pgerror.InsufficientPrivilege
		return failure.WithHint("Grant roles/bigquery.jobUser on the project and roles/bigquery.dataViewer on the table.")
	case f.reason == "bytesBilledLimitExceeded":
		return failure.WithHint("Read fewer columns or partitions, or raise bigquery_maximum_bytes_billed.")
	}
	return failure
}
