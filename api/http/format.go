package http

import (
	"net/http"
	"strconv"
	"strings"

	"pimento/engine"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// resultWriter encodes one result. Each method appends to dst, and may keep some text back for a later call.
type resultWriter interface {
	start(dst []byte, fields []engine.Field, env *types.Env) []byte
	row(dst []byte, batch *vector.Batch, row int) []byte
	end(dst []byte) []byte
}

// format is a media type that results are sent in.
type format struct {
	mediaType string
	// contentType is the header's value, which all responses share.
	contentType []string
	// form is the name of the format in the results cache, or empty if the body depends on more than the result.
	form      string
	newWriter func(sql string) resultWriter
}

func newFormat(mediaType, parameters, form string, newWriter func(string) resultWriter) *format {
	return &format{mediaType, []string{mediaType + parameters}, form, newWriter}
}

// formats is in the order of preference.
var formats = [...]*format{
	newFormat("application/json", "", "http json", func(string) resultWriter { return &jsonWriter{} }),
	newFormat("text/csv", "; charset=utf-8", "http csv", func(string) resultWriter { return &csvWriter{} }),
	newFormat("text/plain", "; charset=utf-8", "http table", func(string) resultWriter { return &tableWriter{} }),
	newFormat("application/vnd.spiceai.sql.v1+json", "", "http envelope", func(string) resultWriter { return &envelopeWriter{} }),
	newFormat("application/vnd.spiceai.nsql.v1+json", "", "", func(sql string) resultWriter { return &envelopeWriter{sql: sql} }),
}

// preference is what Accept says of a format, through the most specific range that covers it.
type preference struct {
	quality               float64
	specificity, position int
}

func (p preference) beats(other preference) bool {
	if p.quality != other.quality {
		return p.quality > other.quality
	} else if p.specificity != other.specificity {
		return p.specificity > other.specificity
	}
	return p.position < other.position
}

// specificity is 0 if a media range does not cover the format.
func (f *format) specificity(mediaRange string) int {
	group := f.mediaType[:strings.IndexByte(f.mediaType, '/')+1]
	switch prefix, isWildcard := strings.CutSuffix(mediaRange, "*"); {
	case strings.EqualFold(mediaRange, f.mediaType):
		return 3
	case isWildcard && strings.EqualFold(prefix, group):
		return 2
	case mediaRange == "*/*" || mediaRange == "*":
		return 1
	}
	return 0
}

// negotiate chooses a format by an Accept header.
func negotiate(accept string) (*format, error) {
	if accept == "" || accept == "*/*" || accept == formats[0].mediaType {
		return formats[0], nil
	}
	var preferences [len(formats)]preference
	position := 0
	for item := range strings.SplitSeq(accept, ",") {
		mediaRange, parameters, _ := strings.Cut(item, ";")
		quality, err := qualityOf(parameters)
		if err != nil {
			return nil, err
		}
		position++
		for i, f := range formats {
			if specificity := f.specificity(strings.TrimSpace(mediaRange)); specificity > preferences[i].specificity {
				preferences[i] = preference{quality, specificity, position}
			}
		}
	}
	best := 0
	for i, p := range preferences {
		if p.beats(preferences[best]) {
			best = i
		}
	}
	if preferences[best].quality > 0 {
		return formats[best], nil
	}
	var names []string
	for _, f := range formats {
		names = append(names, f.mediaType)
	}
	return nil, refuse(http.StatusNotAcceptable, "no format matches Accept: %s; the formats are %s", accept, strings.Join(names, ", "))
}

func qualityOf(parameters string) (float64, error) {
	for parameter := range strings.SplitSeq(parameters, ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(parameter), "="); name == "q" || name == "Q" {
			if quality, err := strconv.ParseFloat(value, 64); err == nil && quality >= 0 && quality <= 1 {
				return quality, nil
			}
			return 0, badRequest("the q-value %q in Accept is not a number from 0 to 1", value)
		}
	}
	return 1, nil
}
