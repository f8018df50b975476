package cluster

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// protocol changes whenever nodes of two builds could disagree about a task or its result.
	protocol = "1"

	heartbeatInterval = time.Second
	// A node or a reply that is silent for silenceTime is given up on.
	silenceTime = 5 * time.Second

	heartbeatPath, taskPath = "/cluster/" + protocol + "/heartbeat", "/cluster/" + protocol + "/task"
	// withdrawPath takes the user of a publication.
	withdrawPath = "/cluster/" + protocol + "/withdraw"
)

// heartbeat is what an executor tells its scheduler.
type heartbeat struct {
	// Address is its name, and where the scheduler reaches it.
	Address   string
	Cores     int
	IsLeaving bool
}

// link is HTTP between nodes.
type link struct {
	// tls is nil if connections are insecure.
	tls    *tls.Config
	client *http.Client
}

func newLink(config *tls.Config) *link {
	const idleConnections = 16
	return &link{config, &http.Client{Transport: &http.Transport{TLSClientConfig: config, MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute,
		DialContext: (&net.Dialer{Timeout: silenceTime}).DialContext, TLSHandshakeTimeout: silenceTime, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// post returns the body of a reply that says yes.
func (l *link) post(ctx context.Context, address, path string, message any) (io.ReadCloser, error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(message); err != nil {
		return nil, err
	}
	target := url.URL{Scheme: "http", Host: address, Path: path}
	if l.tls != nil {
		target.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", messageType)
	response, err := l.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	} else if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNotFound {
		return nil, errors.New("it has another role or another version of Pimento, or is no node at all")
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, 512)) // it is only shown
	return nil, fmt.Errorf("it answers %s: %s", response.Status, strings.TrimSpace(string(text)))
}

// messageType is one that no web page can send to another site.
const messageType = "application/x-gob"

// receive reports false if it has refused the request.
func receive(w http.ResponseWriter, r *http.Request, message any) bool {
	err := errors.New("this port is for the nodes of a cluster")
	if r.Header.Get("Content-Type") == messageType {
		err = gob.NewDecoder(r.Body).Decode(message)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return false
	}
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a client that leaves
	return true
}

// serve answers other nodes until ctx ends.
func (l *link) serve(ctx context.Context, listener net.Listener, routes http.Handler) error {
	if l.tls != nil {
		listener = tls.NewListener(listener, l.tls)
	}
	server := &http.Server{Handler: routes, ReadHeaderTimeout: silenceTime, ErrorLog: log.New(io.Discard, "", 0)}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	defer l.client.CloseIdleConnections()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
