package objstore

import (
	"fmt"
	"strings"
	"time"
)

// Remote describes a place in object storage, and how to reach it.
type Remote struct {
	// URLs each have the form scheme://bucket/prefix, without a slash at the end. Each holds a copy of every object.
	URLs []string
	// CreatesBuckets makes the buckets that are missing.
	CreatesBuckets   bool
	Endpoint, Region string
	AllowHTTP        bool
	// Without a Key, credentials come from the server's surroundings.
	Key, Secret, SessionToken string
	// Timeout bounds each request.
	Timeout time.Duration
	// UnsignedPayload leaves the contents of uploads out of their signatures.
	UnsignedPayload bool
}

// String names the place, and has no secret.
func (r Remote) String() string { return strings.Join(r.URLs, ",") }

// Opener returns the Store at one of a Remote's URLs. It may keep nameless temporary files in scratchDir.
type Opener func(url string, remote Remote, scratchDir string) (Store, error)

var openers = map[string]Opener{}

// Register makes a URL scheme available. It is for init functions.
func Register(scheme string, open Opener) { openers[scheme] = open }

// Open returns the Store. It needs no closing: idle connections end by themselves.
func (r Remote) Open(scratchDir string) (Store, error) {
	var copies []Store
	for _, url := range r.URLs {
		scheme, _, _ := strings.Cut(url, "://")
		open := openers[scheme]
		if open == nil {
			return nil, fmt.Errorf("this build cannot keep files at %s:// URLs", scheme)
		}
		store, err := open(url, r, scratchDir)
		if err != nil {
			return nil, fmt.Errorf("could not open %s: %w", url, err)
		}
		copies = append(copies, &remoteCopy{store, r})
	}
	return Mirror(copies...), nil
}
