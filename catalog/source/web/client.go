package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"pimento/catalog/source/ranged"
	"pimento/catalog/spicepod"
)

const maxRedirects = 10

// client makes one dataset's requests.
type client struct {
	// base has no user.
	base *url.URL
	http http.Client
	// header has the configured headers and Basic credentials.
	header http.Header
	// tokens is nil without OAuth2.
	tokens  *tokens
	timeout time.Duration
	retries retries
	pace    *pace
	redact  func(string) string
	// leavesOrigin lets a redirect lead elsewhere, without credentials.
	leavesOrigin bool
}

func newClient(base *url.URL, params *spicepod.ParamReader) *client {
	c := &client{base: base, redact: params.Redact, timeout: params.Duration("client_timeout", 30*time.Second), retries: readRetries(params), pace: readPace(params)}
	if c.timeout <= 0 {
		params.Fail("client_timeout", "it must be more than 0")
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: params.Duration("connect_timeout", 10*time.Second)}).DialContext,
		TLSClientConfig:       &tls.Config{Certificates: readIdentity(params), MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   c.timeout,
		ResponseHeaderTimeout: c.timeout,
		MaxIdleConnsPerHost:   int(params.Int("pool_max_idle_per_host", 10, 0, 10_000)),
		IdleConnTimeout:       params.Duration("pool_idle_timeout", 90*time.Second),
	}
	c.http = http.Client{Transport: transport, CheckRedirect: c.checkRedirect}
	c.readCredentials(params)
	return c
}

// readIdentity returns the certificate for mutual TLS, if there is one.
func readIdentity(params *spicepod.ParamReader) []tls.Certificate {
	read := func(key string) []byte {
		text, path := params.Text(key, ""), params.Path(key+"_file")
		if params.Hide(text); path == "" {
			return []byte(text)
		} else if text != "" {
			params.Fail(key+"_file", "it cannot be given together with %s", key)
		}
		contents, err := os.ReadFile(path)
		if err != nil {
			params.Fail(key+"_file", "%v", err)
		}
		return contents
	}
	certificate, key := read("http_tls_client_certificate"), read("http_tls_client_key")
	if len(certificate)+len(key) == 0 {
		return nil
	}
	identity, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		params.Fail("http_tls_client_certificate", "a certificate and its key are needed, in PEM: %v", err)
	}
	return []tls.Certificate{identity}
}

func (c *client) checkRedirect(next *http.Request, via []*http.Request) error {
	isForeign := func(r *http.Request) bool { return !sameOrigin(r.URL, c.base) }
	next.Header.Del("Referer") // it has the query
	switch {
	case len(via) > maxRedirects:
		return final{fmt.Errorf("there are more than %d redirects", maxRedirects)}
	case next.Method != via[len(via)-1].Method && next.Response.StatusCode != http.StatusSeeOther:
		// The rows would not be those that request_body asks for.
		return final{fmt.Errorf("the redirect to %s, with status %d, would drop the request's body; ask for that URL", c.show(next.URL), next.Response.StatusCode)}
	case !isForeign(next) && !slices.ContainsFunc(via, isForeign):
		return nil
	case !c.leavesOrigin:
		return final{fmt.Errorf("the redirect to %s://%s leaves the dataset's origin", next.URL.Scheme, next.URL.Host)}
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return final{fmt.Errorf("the redirect to %s drops TLS", next.URL.Host)}
	}
	maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "Range" && name != "Accept-Encoding" })
	return nil
}

// show returns what may be told of a URL.
func (c *client) show(u *url.URL) string { return c.redact(u.Scheme + "://" + u.Host + u.Path) }

// call is a request before its credentials. It is a POST if it has a body.
type call struct {
	url    *url.URL
	header http.Header
	body   string
}

func (c call) method() string {
	if c.body != "" {
		return http.MethodPost
	}
	return http.MethodGet
}

// do makes a call, and passes the response to use, which must close its body. It
// tries again after a fault that may pass, which any of use's is unless it is final.
func (c *client) do(ctx context.Context, request call, use func(*http.Response) error) error {
	err := c.retries.run(ctx, func() error {
		response, err := c.send(ctx, request)
		if err == nil && response.StatusCode == http.StatusUnauthorized && c.tokens != nil {
			// A token may be revoked before it expires.
			c.tokens.reject(response.Request.Header.Get("Authorization"))
			discard(response)
			response, err = c.send(ctx, request)
		}
		if err != nil {
			return err
		} else if isTransient(response.StatusCode) {
			discard(response)
			return busy{statusError(response), retryAfter(response.Header.Get("Retry-After"), time.Now())}
		}
		return use(response)
	})
	if err != nil {
		return fmt.Errorf("%s %s: %w", request.method(), c.show(request.url), err)
	}
	return nil
}

func (c *client) send(ctx context.Context, request call) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, request.method(), request.url.String(), strings.NewReader(request.body))
	if err != nil {
		return nil, final{withoutURL(err)}
	}
	r.Header.Set("User-Agent", "pimento")
	if request.body != "" {
		r.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(r.Header, c.header)
	maps.Copy(r.Header, request.header)
	if host := c.header.Get("Host"); host != "" {
		r.Host = host
	}
	if c.tokens != nil {
		authorization, err := c.tokens.authorization(ctx)
		if err != nil {
			return nil, err
		}
		r.Header.Set("Authorization", authorization)
	}
	release, err := c.pace.wait(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	response, err := c.http.Do(r.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, withoutURL(err)
	}
	response.Body = ranged.Watch(response.Body, c.timeout, cancel)
	return response, nil
}

// withoutURL also keeps a decoder from taking a connection's EOF for a file's.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return final{err}
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the server closed the connection too soon")
	}
	return err
}

func statusError(response *http.Response) error {
	return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// discard closes a response, which can tell nothing more.
func discard(response *http.Response) { _ = response.Body.Close() }
