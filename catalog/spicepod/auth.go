package spicepod

import (
	"crypto/tls"
	"net/url"
	"os"
	"slices"
	"strings"
)

// MaxKeyBytes is the length of the longest API key.
const MaxKeyBytes = 1024

// APIKey is one of runtime.auth.api-key's keys.
type APIKey struct {
	// Secret is what a client sends, without the suffix :rw or :ro.
	Secret    string
	ReadWrite bool
}

// isEnabled reads a section's key "enabled", so that one that is off needs no secrets and no files.
func (d *decoder) isEnabled(section value, byDefault bool) bool {
	if enabled, ok := section.find("enabled"); ok {
		return d.boolean(enabled)
	}
	return byDefault
}

func (d *decoder) auth(v value, pod *Pod) {
	read := func(v value) { pod.APIKeys = d.apiKeys(v) }
	if d.mapping(v, fields{"api-key": read, "api_key": read}, "oidc"); v.has("api-key") && v.has("api_key") {
		d.fail(v, `"api-key" and "api_key" are the same key`)
	}
}

func (d *decoder) apiKeys(v value) (keys []APIKey) {
	var items []value
	d.mapping(v, fields{"enabled": readElsewhere, "keys": func(v value) { items = d.list(v) }})
	if !d.isEnabled(v, true) {
		return nil
	} else if len(items) == 0 {
		d.fail(v, `"keys" must list a key, unless "enabled" is false`)
	}
	for _, item := range items {
		text, ok := d.secret(item)
		var key APIKey
		if key.Secret, key.ReadWrite = strings.CutSuffix(text, ":rw"); !key.ReadWrite {
			key.Secret = strings.TrimSuffix(text, ":ro")
		}
		switch {
		case !ok:
		case key.Secret == "" || len(key.Secret) > MaxKeyBytes:
			d.fail(item, "a key must have from 1 to %d bytes", MaxKeyBytes)
		case strings.ContainsFunc(key.Secret, func(r rune) bool { return r < ' ' || r > '~' }) || strings.TrimSpace(key.Secret) != key.Secret:
			d.fail(item, "a key must be printable ASCII with no space at either end, so that a header can carry it")
		case slices.Contains(keys, APIKey{key.Secret, !key.ReadWrite}):
			d.fail(item, "the key is listed both as read-only and as read-write")
		}
		keys = append(keys, key)
	}
	return keys
}

// certificate reads runtime.tls.
func (d *decoder) certificate(v value) *tls.Certificate {
	d.mapping(v, fields{"enabled": readElsewhere, "certificate": readElsewhere, "certificate_file": readElsewhere, "key": readElsewhere, "key_file": readElsewhere,
		"client_auth_mode": func(v value) {
			if d.oneOf(v, "none", "request", "required") > 0 {
				d.fail(v, "%q is not supported, as Pimento does not check clients' certificates", v.text)
			}
		}}, "client_auth_ca", "client_auth_ca_file")
	if v.kind != mapping || !d.isEnabled(v, true) {
		return nil
	}
	chain, hasChain := d.pem(v, "certificate")
	key, hasKey := d.pem(v, "key")
	if !hasChain || !hasKey {
		return nil
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		d.fail(v, "%v", err)
	}
	return &certificate
}

// pem returns what a section gives under name, or in the file under name_file.
func (d *decoder) pem(section value, name string) ([]byte, bool) {
	inline, isInline := section.find(name)
	file, isFile := section.find(name + "_file")
	if isInline == isFile {
		d.fail(section, "expected either %q or %q", name, name+"_file")
		return nil, false
	} else if isInline {
		text, ok := d.secret(inline)
		return []byte(text), ok
	}
	path, ok := d.secret(file)
	if !ok {
		return nil, false
	}
	text, err := os.ReadFile(d.absolute(path))
	if err != nil {
		d.fail(file, "cannot read the file: %v", withoutPath(err))
	} else if name == "key" {
		d.keyFiles = append(d.keyFiles, d.absolute(path))
	}
	return text, err == nil
}

// allowedOrigins reads runtime.cors.
func (d *decoder) allowedOrigins(v value) []string {
	origins := []string{"*"}
	d.mapping(v, fields{"enabled": readElsewhere, "allowed_origins": func(v value) {
		origins = nil
		for _, item := range d.list(v) {
			text, ok := d.text(item)
			if u, err := url.Parse(text); ok && text != "*" && (err != nil || u.Host == "" || !strings.EqualFold(text, u.Scheme+"://"+u.Host)) {
				d.fail(item, `%q is neither "*" nor an origin such as https://example.com`, text)
			}
			origins = append(origins, strings.ToLower(text))
		}
	}})
	if !d.isEnabled(v, false) {
		return nil
	}
	return origins
}
