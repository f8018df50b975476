package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	icecatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	iceio "github.com/apache/iceberg-go/io"
	icetable "github.com/apache/iceberg-go/table"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"pimento/sql/pgerror"
	"pimento/storage/objstore/s3client"
)

const (
	// catalogTimeout bounds one call of a catalog, with its retries.
	catalogTimeout  = time.Minute
	readAttempts    = 4
	firstPause      = 100 * time.Millisecond
	maxFailureBytes = 1 << 20
)

// grant stands in for a file system, which is the only place where iceberg-go passes on a catalog's settings for storage.
type grant struct {
	iceio.IO
	settings map[string]string
}

func init() {
	for _, scheme := range bucketSchemes {
		iceio.Register(scheme, func(_ context.Context, _ *url.URL, settings map[string]string) (iceio.IO, error) {
			return grant{settings: settings}, nil
		})
	}
}

// ask makes a call of the REST catalog. If the session's token is refused, it does so once more in a new session.
func (c *connection) ask(ctx context.Context, call func(context.Context, *rest.Catalog) error) (err error) {
	defer catch(&err)
	ctx, cancel := context.WithTimeout(ctx, catalogTimeout)
	defer cancel()
	for range 2 {
		var catalog *rest.Catalog
		if catalog, err = c.session(ctx); err != nil {
			return fmt.Errorf("%w: %w", errNoSession, err)
		} else if err = call(ctx, catalog); !errors.Is(err, rest.ErrUnauthorized) && !errors.Is(err, rest.ErrAuthorizationExpired) {
			break
		}
		c.forgetCatalog()
	}
	return err
}

var errNoSession = errors.New("could not connect to the Iceberg catalog")

func (c *connection) session(ctx context.Context) (*rest.Catalog, error) {
	c.mu.Lock()
	catalog := c.catalog
	c.mu.Unlock()
	if catalog != nil {
		return catalog, nil
	}
	catalog, err := rest.NewCatalog(ctx, "pimento", c.settings.uri, c.settings.options()...)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.catalog != nil {
		_ = catalog.Close() // it has only idle connections
	} else {
		c.catalog = catalog
	}
	return c.catalog, nil
}

func (c *connection) forgetCatalog() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.catalog != nil {
		_ = c.catalog.Close() // calls under way go on
	}
	c.catalog = nil
}

func (s settings) options() []rest.Option {
	options := []rest.Option{rest.WithPrefix(s.prefix), rest.WithWarehouseLocation(s.warehouse), rest.WithOAuthToken(s.token), rest.WithCredential(s.credential),
		rest.WithAdditionalProps(map[string]string{"snapshot-loading-mode": "all"}), // a commit whose answer is lost looks for its own
		rest.WithScope(s.scope), rest.WithTransportFactory(func(*tls.Config) (http.RoundTripper, func()) {
			inner := http.DefaultTransport.(*http.Transport).Clone()
			return transport{inner}, inner.CloseIdleConnections
		})}
	if u, err := url.Parse(s.tokenURL); err == nil && s.tokenURL != "" {
		options = append(options, rest.WithAuthURI(u))
	}
	region := cmp.Or(s.signingRegion, s.s3.Region, s3client.DefaultRegion)
	if s.signs {
		options = append(options, rest.WithSigV4RegionSvc(region, cmp.Or(s.signingName, "glue")))
	}
	if s.s3.Key != "" {
		options = append(options, rest.WithAwsConfig(aws.Config{Region: region, Credentials: credentials.NewStaticCredentialsProvider(s.s3.Key, s.s3.Secret, s.s3.SessionToken)}))
	}
	return options
}

// transport repeats the reads that a catalog was too busy for and any request that it has throttled. It refuses redirects, to which iceberg-go would send the token.
type transport struct{ http.RoundTripper }

var busyStatuses = []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

func mayRepeat(request *http.Request, status int) bool {
	if request.Method == http.MethodGet {
		return slices.Contains(busyStatuses, status)
	}
	return status == http.StatusTooManyRequests && request.GetBody != nil
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := t.RoundTripper.RoundTrip(request)
		if err != nil {
			return nil, err
		} else if response.StatusCode/100 == 3 {
			return nil, errors.Join(errors.New("the catalog answered with a redirect: write its final URL in from"), response.Body.Close())
		} else if attempt == readAttempts || !mayRepeat(request, response.StatusCode) {
			if err := hideToken(request, response); err != nil {
				return nil, err
			}
			return response, nil
		}
		_ = response.Body.Close()                                                   // it was not read
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // 0 if it is not a number
		if err := pause(request.Context(), max(firstPause<<attempt, min(time.Duration(seconds)*time.Second, catalogTimeout/readAttempts))); err != nil {
			return nil, err
		} else if request.GetBody != nil {
			request = request.Clone(request.Context())
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// hideToken takes the request's token out of a failure that repeats it. One that OAuth2 has given is not among the pod's secrets.
func hideToken(request *http.Request, response *http.Response) error {
	token, isBearer := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if !isBearer || response.StatusCode < http.StatusBadRequest {
		return nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxFailureBytes))
	err = errors.Join(err, response.Body.Close())
	response.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(token), []byte("********"))))
	return err
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func isDenied(err error) bool {
	return isAny(err, rest.ErrUnauthorized, rest.ErrAuthorizationExpired, rest.ErrForbidden, rest.ErrOAuthError)
}

// explainCatalog says what could not be done, and how to mend that if it can tell.
func explainCatalog(action string, err error) error {
	e := pgerror.New(pgerror.FdwError, "could not %s: %v", action, err).Because(err)
	if strings.HasSuffix(e.Message, ": ") && errors.Is(err, rest.ErrOAuthError) { // the server gave no reason
		e.Message += "no OAuth2 token was granted"
	}
	if isDenied(err) {
		return e.WithHint("The catalog refused the credentials. Check iceberg_token, iceberg_oauth2_credential or iceberg_sigv4_enabled.")
	} else if errors.Is(err, icecatalog.ErrNoSuchTable) {
		e.Code = pgerror.UndefinedTable
	}
	return e
}

// restHome is a table of a REST catalog.
type restHome struct {
	*connection
	identifier []string
}

func (h restHome) load(ctx context.Context) (*table, error) {
	var loaded *icetable.Table
	var granted map[string]string
	err := h.ask(ctx, func(ctx context.Context, catalog *rest.Catalog) (err error) {
		if loaded, err = catalog.LoadTable(ctx, h.identifier); err != nil {
			return err
		}
		files, _ := loaded.FS(ctx) // it fails for other kinds of storage, which a read reports
		if g, ok := files.(grant); ok {
			granted = maps.Clone(g.settings)
		}
		return nil
	})
	if err != nil {
		return nil, explainCatalog("load the Iceberg table", err)
	}
	for key, value := range loaded.Properties() { // whoever can alter a table must not choose where requests are sent
		if granted[key] == value {
			delete(granted, key)
		}
	}
	return newTable(loaded.Metadata(), loaded.MetadataLocation(), h.storageAt(cmp.Or(loaded.MetadataLocation(), loaded.Location()), granted)), nil
}

func (h restHome) commit(ctx context.Context, _ *table, change icetable.TableCommit) error {
	err := h.ask(ctx, func(ctx context.Context, catalog *rest.Catalog) error {
		_, _, err := catalog.CommitTable(ctx, h.identifier, change.Requirements, change.Updates)
		return err
	})
	if isDenied(err) || isAny(err, errNoSession, rest.ErrBadRequest, rest.ErrEndpointNotSupported, icecatalog.ErrNoSuchTable) {
		return fmt.Errorf("%w: %w", errRefused, err)
	}
	return err
}
