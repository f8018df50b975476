package explain

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pimento/sql/lists"
)

// Format is a way to write a plan.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	YAML Format = "yaml"
	XML  Format = "xml"
)

// property is a labelled string, bool, number, []string, details or []details.
type property struct {
	label string
	value any
}

// details collects what is said of a node, leaving out what is empty.
type details []property

func (d details) with(label, text string) details {
	if text == "" {
		return d
	}
	return append(d, property{label, text})
}

func (d details) withList(label string, items []string) details {
	if len(items) == 0 {
		return d
	}
	return append(d, property{label, items})
}

func (d details) has(label string) bool {
	return slices.ContainsFunc(d, func(p property) bool { return p.label == label })
}

func (p property) String() string {
	if items, ok := p.value.([]string); ok {
		return p.label + ": " + strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s: %v", p.label, p.value)
}

type number struct {
	value    float64
	decimals int
}

// largestNumber stands for the estimates that overflow, since JSON has no infinity.
const largestNumber = 1e100

func (n number) String() string {
	if n.value <= largestNumber {
		return strconv.FormatFloat(n.value, 'f', n.decimals, 64)
	}
	return number{largestNumber, n.decimals}.String()
}

// scalar writes a value as JSON and YAML both read it.
func scalar(value any) string {
	text, ok := value.(string)
	if !ok {
		return fmt.Sprint(value)
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string cannot fail
	return strings.TrimSuffix(quoted.String(), "\n")
}

func writeJSON(out *strings.Builder, value any, indent string) {
	inner := indent + "  "
	block := func(start, end string, count int, item func(int)) {
		out.WriteString(start)
		for i := range count {
			out.WriteString(","[:min(i, 1)] + "\n" + inner)
			item(i)
		}
		out.WriteString("\n" + indent + end)
	}
	switch v := value.(type) {
	case details:
		block("{", "}", len(v), func(i int) {
			out.WriteString(scalar(v[i].label) + ": ")
			writeJSON(out, v[i].value, inner)
		})
	case []details:
		block("[", "]", len(v), func(i int) { writeJSON(out, v[i], inner) })
	case []string:
		out.WriteString("[" + join(v, func(s string) string { return scalar(s) }) + "]")
	default:
		out.WriteString(scalar(v))
	}
}

// writeYAML starts the first property's line with first, and the others with indent.
func writeYAML(out *strings.Builder, d details, first, indent string) {
	for _, p := range d {
		out.WriteString(first + p.label + ": ")
		first = "\n" + indent
		switch v := p.value.(type) {
		case details:
			writeYAML(out, v, first+"  ", indent+"  ")
		case []details:
			for _, item := range v {
				writeYAML(out, item, first+"  - ", indent+"    ")
			}
		case []string:
			for _, item := range v {
				out.WriteString(first + "  - " + scalar(item))
			}
		default:
			out.WriteString(scalar(v))
		}
	}
}

var (
	notInTag   = regexp.MustCompile(`[^\w.-]`)
	xmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#x0d;")
)

func writeXML(out *strings.Builder, p property, indent string) {
	tag := notInTag.ReplaceAllString(p.label, "-")
	out.WriteString(indent + "<" + tag + ">")
	var inside details
	switch v := p.value.(type) {
	case details:
		inside = v
	case []details:
		inside = lists.Map(v, func(item details) property { return property{strings.TrimSuffix(p.label, "s"), item} })
	case []string:
		inside = lists.Map(v, func(item string) property { return property{"Item", item} })
	default:
		out.WriteString(xmlEscaper.Replace(fmt.Sprint(v)) + "</" + tag + ">\n")
		return
	}
	out.WriteString("\n")
	for _, item := range inside {
		writeXML(out, item, indent+"  ")
	}
	out.WriteString(indent + "</" + tag + ">\n")
}

func (f Format) write(document details) string {
	var out strings.Builder
	switch f {
	case JSON:
		writeJSON(&out, []details{document}, "")
	case YAML:
		writeYAML(&out, document, "- ", "  ")
	default:
		out.WriteString(`<explain xmlns="http://www.postgresql.org/2009/explain">` + "\n")
		writeXML(&out, property{"Query", document}, "  ")
		out.WriteString("</explain>")
	}
	return out.String()
}
