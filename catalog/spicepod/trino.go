package spicepod

import (
	"crypto/x509"
	"net/url"
	"os"
	"strings"
	"time"
)

// Trino is runtime.scheduler.trino, with its defaults.
type Trino struct {
	// URL has only a scheme and a host.
	URL            url.URL
	User, Password string
	// Authorities is nil for the system's.
	Authorities *x509.CertPool
	// MinRows is the size from which a join's smaller side, or an aggregation's result, is worth a shuffle.
	MinRows        int64
	RequestTimeout time.Duration
}

func (d *decoder) trino(v value) *Trino {
	t := &Trino{User: "pimento", MinRows: 100_000, RequestTimeout: 10 * time.Second}
	d.mapping(v, fields{
		"url":                 func(v value) { t.URL = d.trinoURL(v) },
		"user":                func(v value) { t.User, _ = d.secret(v) },
		"password":            func(v value) { t.Password, _ = d.secret(v) },
		"ca_certificate_file": func(v value) { t.Authorities = d.authorities(v) },
		"min_rows":            func(v value) { t.MinRows = d.integer(v, 1, 1<<53) },
		"request_timeout":     d.interval(&t.RequestTimeout),
	})
	if d.require(v, "url"); t.URL.Scheme == "http" && (t.Password != "" || t.Authorities != nil) {
		d.fail(v, "a password or a ca_certificate_file needs a url that starts with https://")
	}
	return t
}

func (d *decoder) trinoURL(v value) url.URL {
	text, ok := d.secret(v)
	if !ok {
		return url.URL{}
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		d.fail(v, "a URL here must have the form http://HOST:PORT or https://HOST:PORT; user and password are keys of their own")
		return url.URL{}
	}
	return *u
}

func (d *decoder) authorities(v value) *x509.CertPool {
	pool := x509.NewCertPool()
	if path, ok := d.text(v); ok {
		if text, err := os.ReadFile(d.absolute(path)); err != nil {
			d.fail(v, "cannot read the file: %v", withoutPath(err))
		} else if !pool.AppendCertsFromPEM(text) {
			d.fail(v, "the file has no certificate in PEM")
		}
	}
	return pool
}
