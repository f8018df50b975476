package spicepod

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Params is a `params` section. Its keys belong to a connector or an engine, which reads them through a ParamReader.
type Params struct {
	// decoder has the file, the directory and the secrets, and no errors.
	decoder decoder
	section value
}

// params takes a section whose values are read later, so that a fault in them stops only their dataset.
func (d *decoder) params(v value) Params {
	p := Params{decoder: *d, section: v}
	p.decoder.errors, p.decoder.warnings = nil, nil
	if v.kind != null {
		d.expect(v, mapping)
	}
	return p
}

// Has reports whether a key is given.
func (p Params) Has(key string) bool { return p.section.node != nil && p.section.has(key) }

// Reader starts reading the parameters.
func (p Params) Reader() *ParamReader { return &ParamReader{Params: p} }

// ParamReader reads parameters. It notes each fault and carries on, so what it returns counts only if Err is nil.
// A getter returns its default if the key is not given.
type ParamReader struct {
	Params
	// known has every key that has been asked for or ignored, and secrets the values of those that are secret.
	known, secrets []string
	// ambient has the keys that Ambient has named.
	ambient []string
}

func (r *ParamReader) find(key string) (v value, found bool) {
	if !slices.Contains(r.known, key) {
		r.known = append(r.known, key)
	}
	if !r.Has(key) && slices.Contains(r.ambient, key) {
		text := r.stored(key)
		return value{&node{kind: scalar, line: r.section.line, text: text, isResolved: true}, r.section.path + "." + key}, text != ""
	} else if !r.Has(key) {
		return v, false
	}
	v = r.section.child(r.section.entries[slices.IndexFunc(r.section.entries, func(e entry) bool { return e.key == key })])
	if v.kind == scalar && secretReference.MatchString(v.text) {
		text, ok := r.resolve(v)
		if v.node = (&node{kind: scalar, line: v.line, text: text, isResolved: true}); !ok {
			return v, false
		}
	}
	return v, v.kind != null && (v.kind != scalar || v.text != "")
}

// resolve replaces the references to secrets in a scalar, and hides each from then on.
func (r *ParamReader) resolve(v value) (string, bool) {
	quiet := r.decoder
	for _, reference := range secretReference.FindAllStringSubmatch(v.text, -1) {
		quiet.errors = nil
		r.Hide(quiet.lookUp(v, reference[1], reference[2]))
	}
	return r.decoder.secret(v)
}

// From returns a dataset's `from` with its secrets, and the part of that after the connector and its separator.
func (r *ParamReader) From(d *Dataset) (from, path string) {
	if from = d.From; !d.isFromLiteral && secretReference.MatchString(from) {
		from, _ = r.resolve(value{&node{kind: scalar, line: r.section.line, text: from}, "from"})
	}
	if match := fromForm.FindStringSubmatch(from); match != nil {
		path = match[2]
	}
	return from, path
}

// Text reads a string.
func (r *ParamReader) Text(key, otherwise string) string {
	v, found := r.find(key)
	if !found {
		return otherwise
	}
	text, _ := r.decoder.text(v)
	return text
}

// Secret reads a string that must never be shown. If it is not given, the pod's secret stores are asked for its key.
func (r *ParamReader) Secret(key string) string {
	text := r.Text(key, "")
	if !r.Has(key) {
		text = r.stored(key)
	}
	r.Hide(text)
	return text
}

// Ambient has the getters ask the pod's secret stores for some keys if they are not given. Unlike a Secret, such a value may be shown.
func (r *ParamReader) Ambient(keys ...string) { r.ambient = append(r.ambient, keys...) }

// stored returns what the pod's secret stores have under a key, or "".
func (r *ParamReader) stored(key string) string {
	quiet := r.decoder
	quiet.errors = nil
	return quiet.lookUp(r.section, anyStore, key)
}

// Hide adds a text, such as the password in a connection string, to those that Redact removes.
func (r *ParamReader) Hide(secret string) {
	if secret != "" {
		// The longest goes first, so that no part of it is left.
		r.secrets = append(r.secrets, secret, url.QueryEscape(secret))
		slices.SortFunc(r.secrets, func(a, b string) int { return len(b) - len(a) })
	}
}

// HideLike makes Redact also remove the secrets that another reader has read.
func (r *ParamReader) HideLike(other *ParamReader) {
	for _, secret := range other.secrets {
		r.Hide(secret)
	}
}

// Redact removes the secrets that have been read from a message.
func (r *ParamReader) Redact(message string) string {
	for _, secret := range r.secrets {
		message = strings.ReplaceAll(message, secret, "********")
	}
	return message
}

// Bool reads true or false, or enabled or disabled.
func (r *ParamReader) Bool(key string, otherwise bool) bool {
	v, found := r.find(key)
	switch {
	case !found:
		return otherwise
	case v.text == "enabled" || v.text == "disabled":
		return v.text == "enabled"
	}
	return r.decoder.boolean(v)
}

// Int reads a whole number within bounds.
func (r *ParamReader) Int(key string, otherwise, least, most int64) int64 {
	if v, found := r.find(key); found {
		return r.decoder.integer(v, least, most)
	}
	return otherwise
}

// Duration reads a length of time.
func (r *ParamReader) Duration(key string, otherwise time.Duration) time.Duration {
	if v, found := r.find(key); found {
		return r.decoder.duration(v)
	}
	return otherwise
}

// OneOf reads one of some words, of which the first is the default.
func (r *ParamReader) OneOf(key string, choices ...string) string {
	if v, found := r.find(key); found {
		return choices[r.decoder.oneOf(v, choices...)]
	}
	return choices[0]
}

// Path reads a local path, which it makes absolute, or returns "".
func (r *ParamReader) Path(key string) string {
	if v, found := r.find(key); found {
		return r.decoder.localPath(v)
	}
	return ""
}

// Ignore names keys of Spice's that have no effect here. Each one that is given gets a warning.
func (r *ParamReader) Ignore(keys ...string) {
	for _, key := range keys {
		if v, found := r.find(key); found {
			r.decoder.warn(v, "it has no effect in Pimento")
		}
	}
}

// Fail notes a fault in a key's value, or in its absence.
func (r *ParamReader) Fail(key, format string, args ...any) {
	if v, found := r.find(key); found {
		r.decoder.fail(v, format, args...)
	} else {
		r.decoder.failAt(r.section.line, r.section.path+"."+key, format, args...)
	}
}

// Err returns the faults so far.
func (r *ParamReader) Err() error { return errors.Join(r.decoder.errors...) }

// Warnings is for when every key has been read. It also reports those that nothing has asked for.
func (r *ParamReader) Warnings() []string {
	warnings := slices.Clone(r.decoder.warnings)
	for _, e := range r.section.entries {
		if !slices.Contains(r.known, e.key) {
			warnings = append(warnings, fmt.Sprintf("%s:%d: %s: unknown key %q has no effect; %s",
				r.decoder.file, e.line, r.section.path, e.key, advise(e.key, slices.Sorted(slices.Values(r.known)), nil)))
		}
	}
	return warnings
}
