package web

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"pimento/catalog/spicepod"
)

// readCredentials also takes the user out of the base URL.
func (c *client) readCredentials(params *spicepod.ParamReader) {
	text := params.Text("http_headers", "")
	params.Hide(text)
	var err error
	if c.header, err = parseHeaders(text); err != nil {
		params.Fail("http_headers", "%v", err)
	}
	user := params.Text("http_username", c.base.User.Username())
	password, isInURL := c.base.User.Password()
	params.Hide(password)
	c.base.User = nil
	if isInURL && params.Has("http_password") {
		params.Fail("http_password", "the URL has a password too")
	} else if !isInURL && (user != "" || params.Has("http_password")) { // or a stored password would go to every dataset's server
		password = params.Secret("http_password")
	}
	if user+password != "" {
		if c.header.Get("Authorization") != "" {
			params.Fail("http_headers", "an Authorization header cannot be given together with Basic credentials")
		} else if strings.Contains(user, ":") {
			params.Fail("http_username", "it cannot contain a colon")
		}
		c.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	// A redirect would take the client's secret along.
	tokenClient := &http.Client{Transport: c.http.Transport, Timeout: c.timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if c.tokens = readTokens(params, tokenClient); c.tokens != nil && c.header.Get("Authorization") != "" {
		params.Fail("auth_token_url", "it cannot be given together with Basic credentials or an Authorization header")
	}
}

// headerStart finds a name and its colon. Any other comma or semicolon, such as one before a URL, belongs to a value.
var headerStart = regexp.MustCompile("(?:^|[,;])\\s*([-!#$%&'*+.^_`|~0-9A-Za-z]+)[ \t]*:(//)?")

// parseHeaders reads Name:value pairs. Its errors quote no value.
func parseHeaders(text string) (http.Header, error) {
	header, end := http.Header{}, len(text)
	starts := headerStart.FindAllStringSubmatchIndex(text, -1)
	for i := len(starts) - 1; i >= 0; i-- {
		at := starts[i]
		if at[4] >= 0 {
			continue
		}
		name, value := http.CanonicalHeaderKey(text[at[2]:at[3]]), strings.Trim(text[at[1]:end], " \t\r\n,;")
		if !httpguts.ValidHeaderFieldValue(value) {
			return header, fmt.Errorf("the value of %s has a control character", name)
		}
		header[name], end = append([]string{value}, header[name]...), at[0]
	}
	if strings.TrimSpace(text[:end]) != "" {
		return header, errors.New("it must have the form Name:value, Name:value")
	}
	return header, nil
}

// tokens gets OAuth2 access tokens as they are needed.
type tokens struct {
	client   *http.Client
	exchange func(context.Context) (*oauth2.Token, error)
	// turn is held during an exchange, since a refresh token may be good for only one.
	turn    chan struct{}
	current atomic.Pointer[oauth2.Token]
}

func readTokens(params *spicepod.ParamReader, client *http.Client) *tokens {
	tokenURL := params.Text("auth_token_url", "")
	if tokenURL == "" {
		for _, key := range []string{"http_auth_refresh_token", "http_auth_client_id", "http_auth_client_secret", "auth_grant_type", "auth_scopes"} {
			if params.Has(key) {
				params.Fail(key, "it needs auth_token_url")
			}
		}
		return nil
	}
	if u, err := url.Parse(tokenURL); err != nil || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
		params.Fail("auth_token_url", "it must be an https URL, or an http URL of this machine")
	}
	config := clientcredentials.Config{TokenURL: tokenURL, Scopes: strings.Fields(params.Text("auth_scopes", "")),
		ClientID: params.Secret("http_auth_client_id"), ClientSecret: params.Secret("http_auth_client_secret"), AuthStyle: oauth2.AuthStyleInHeader}
	if params.OneOf("auth_client_auth", "basic", "body") == "body" || config.ClientSecret == "" {
		config.AuthStyle = oauth2.AuthStyleInParams
	}
	if config.ClientSecret != "" && config.ClientID == "" {
		params.Fail("http_auth_client_id", "http_auth_client_secret needs it")
	}
	if params.OneOf("auth_grant_type", "refresh_token", "client_credentials") == "client_credentials" {
		if config.ClientSecret == "" {
			params.Fail("http_auth_client_secret", "the client_credentials grant needs it")
		}
	} else {
		// Unlike the library's own refresh, this one sends the scopes.
		config.EndpointParams = url.Values{"grant_type": {"refresh_token"}, "refresh_token": {params.Secret("http_auth_refresh_token")}}
		if config.EndpointParams.Get("refresh_token") == "" {
			params.Fail("http_auth_refresh_token", "the refresh_token grant needs it")
		}
	}
	return &tokens{client: client, turn: make(chan struct{}, 1), exchange: func(ctx context.Context) (*oauth2.Token, error) {
		token, err := config.Token(ctx)
		if err == nil && token.RefreshToken != "" && config.EndpointParams != nil {
			config.EndpointParams.Set("refresh_token", token.RefreshToken)
		}
		return token, err
	}}
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func bearer(token *oauth2.Token) string { return "Bearer " + token.AccessToken }

// authorization returns the header's value.
func (t *tokens) authorization(ctx context.Context) (string, error) {
	select {
	case t.turn <- struct{}{}:
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if token := t.current.Load(); token.Valid() {
		<-t.turn
		return bearer(token), nil
	}
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() { // it outlives a cancelled query, or a rotated refresh token would be lost
		var err error
		token, err = t.exchange(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, t.client))
		t.current.Store(token)
		<-t.turn
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return "", tokenError(err)
		}
		return bearer(token), nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// errorCode matches those of RFC 6749, and no token that a server may echo.
var errorCode = regexp.MustCompile(`^(invalid|unauthorized|unsupported)_[a-z_]{1,20}$`)

func tokenError(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return fmt.Errorf("could not get an OAuth2 token: %w", withoutURL(err))
	}
	if err = fmt.Errorf("could not get an OAuth2 token: %w", statusError(refusal.Response)); errorCode.MatchString(refusal.ErrorCode) {
		err = fmt.Errorf("%w (%s)", err, refusal.ErrorCode)
	}
	if isTransient(refusal.Response.StatusCode) {
		return err
	}
	return final{err}
}

// reject forgets a token that the server has refused.
func (t *tokens) reject(authorization string) {
	if token := t.current.Load(); token != nil && bearer(token) == authorization {
		t.current.CompareAndSwap(token, nil)
	}
}
