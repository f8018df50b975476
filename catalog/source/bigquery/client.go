package bigquery

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/httptransport"
	"cloud.google.com/go/bigquery"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"pimento/sql/pgerror"
)

// link makes the client when it is first needed, since finding credentials is I/O.
type link struct {
	settings
	mu        sync.Mutex
	client    *bigquery.Client
	transport *http.Transport
}

func (l *link) connect(ctx context.Context) (*bigquery.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client != nil {
		return l.client, nil
	}
	found, err := l.findCredentials()
	if err != nil {
		return nil, err
	}
	project, quotaProject := l.project, l.quotaProject
	if found != nil && project == "" {
		project, _ = found.ProjectID(ctx) // none is reported below
	}
	if found != nil && quotaProject == "" {
		quotaProject, _ = found.QuotaProjectID(ctx) // it is optional
	}
	if !projectForm.MatchString(project) {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "neither the dataset nor its credentials name a project of Google Cloud").
			WithHint("Set bigquery_project_id or adbc_uri, or write `from` as project.dataset.table.")
	}
	l.transport = http.DefaultTransport.(*http.Transport).Clone()
	options := []option.ClientOption{option.WithHTTPClient(&http.Client{Transport: &transport{l.transport, found, quotaProject},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }})} // the token would go along
	if l.endpoint != "" {
		options = append(options, option.WithEndpoint(l.endpoint))
	}
	l.client, err = bigquery.NewClient(ctx, project, options...)
	return l.client, err
}

// Close implements source.Source. The next request looks for credentials again.
func (l *link) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client != nil {
		l.transport.CloseIdleConnections()
	}
	l.client = nil
}

type fixedToken string

func (t fixedToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: string(t)}, nil
}

// findCredentials returns nil if there are to be none. Its errors quote neither a key nor its path, which may be a key that was put in the wrong place.
func (s *settings) findCredentials() (*auth.Credentials, error) {
	options := &credentials.DetectOptions{Scopes: []string{bigquery.Scope}}
	switch s.auth {
	case noAuth:
		return nil, nil
	case tokenAuth:
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: fixedToken(strings.TrimSpace(s.token))}), nil
	case defaultAuth:
		found, err := credentials.DetectDefault(options)
		if err != nil {
			return nil, pgerror.New(pgerror.InvalidAuthorizationSpecification, "could not find valid application default credentials for BigQuery").
				WithHint("Set GOOGLE_APPLICATION_CREDENTIALS to the path of a key, or give bigquery_credentials_file.")
		}
		return found, nil
	}
	key := []byte(s.keyJSON)
	if s.keyFile != "" {
		var err error
		if key, err = os.ReadFile(s.keyFile); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				err = failure.Err
			}
			return nil, pgerror.New(pgerror.InvalidAuthorizationSpecification, "could not read the file of BigQuery's credentials: %v", err)
		}
	}
	// The other types of credentials name programs to run and files to send.
	var head struct{ Type credentials.CredType }
	if json.Unmarshal(key, &head) == nil && (head.Type == credentials.ServiceAccount || head.Type == credentials.AuthorizedUser) {
		if found, err := credentials.NewCredentialsFromJSON(head.Type, key, options); err == nil {
			return found, nil
		}
	}
	return nil, pgerror.New(pgerror.InvalidAuthorizationSpecification, "BigQuery's credentials are not the JSON key of a service account or a user").
		WithHint("Any other type must come through GOOGLE_APPLICATION_CREDENTIALS, with bigquery_auth: default.")
}

// transport signs requests, and gives two passing faults the forms that Google's client retries.
type transport struct {
	base         http.RoundTripper
	credentials  *auth.Credentials
	quotaProject string
}

// tokenError is a failure to get an access token.
type tokenError struct{ error }

func (e tokenError) Unwrap() error { return e.error }

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if t.credentials != nil {
		token, err := t.credentials.Token(request.Context())
		if err != nil {
			if request.Body != nil {
				_ = request.Body.Close() // it is in memory
			}
			return nil, tokenError{err}
		}
		httptransport.SetAuthHeader(token, request)
	}
	if t.quotaProject != "" {
		request.Header.Set("X-Goog-User-Project", t.quotaProject)
	}
	response, err := t.base.RoundTrip(request)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err == nil && response.StatusCode == http.StatusTooManyRequests {
		failure, _ := errors.AsType[*googleapi.Error](googleapi.CheckResponse(response)) // it has no other type
		_ = response.Body.Close()                                                        // it has been read
		if len(failure.Errors) == 0 || failure.Errors[0].Reason != "quotaExceeded" {
			failure.Code = http.StatusServiceUnavailable
		}
		return nil, failure
	}
	return response, err
}
