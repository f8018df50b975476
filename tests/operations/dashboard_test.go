package operations

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

var (
	matcher  = regexp.MustCompile(`(\w+)(?:=~|!=|=)"([^"]*)"`)
	grouping = regexp.MustCompile(`\bby \(([^)]*)\)`)
	legend   = regexp.MustCompile(`\{\{(\w+)\}\}`)
	interval = regexp.MustCompile(`\[[^]]*\]`)
	// term is a function, or a metric with its selector if it has one.
	term = regexp.MustCompile(`([A-Za-z_]\w*) *(\(|\{[^}]*\})?`)
)

// series returns the values of each label of each metric.
func series(t *testing.T, text string) map[string]map[string][]string {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	must(t, err)
	all := map[string]map[string][]string{}
	for name, family := range families {
		labels := map[string][]string{"instance": {"$instance"}} // which Prometheus adds
		for _, m := range family.GetMetric() {
			for _, label := range m.GetLabel() {
				labels[label.GetName()] = append(labels[label.GetName()], label.GetValue())
			}
		}
		if family.GetMetric()[0].Histogram != nil {
			name, labels["le"] = name+"_bucket", []string{}
		}
		all[name] = labels
	}
	return all
}

func TestDashboardUsesRealMetrics(t *testing.T) {
	t.Parallel()
	s, _, _ := serveScattered(t)
	wantScattered(t, s)
	served := series(t, s.API(t).Want("GET /metrics", "", 200))
	var dashboard struct {
		Panels []struct {
			Title, Type string
			Targets     []struct{ Expr, LegendFormat string }
		}
		Templating struct {
			List []struct{ Type, Query string }
		}
	}
	must(t, json.Unmarshal([]byte(read(t, "../../examples/grafana/pimento.json")), &dashboard))
	for _, variable := range dashboard.Templating.List {
		if metric, _, _ := strings.Cut(strings.TrimPrefix(variable.Query, "label_values("), ","); variable.Type == "query" && served[metric] == nil {
			t.Errorf("a variable uses %q, which is not served", metric)
		}
	}
	checked := 0
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			var used []string
			for _, match := range slices.Concat(grouping.FindAllStringSubmatch(target.Expr, -1), legend.FindAllStringSubmatch(target.LegendFormat, -1)) {
				used = append(used, strings.Split(match[1], ", ")...)
			}
			for _, match := range term.FindAllStringSubmatch(interval.ReplaceAllString(grouping.ReplaceAllString(target.Expr, ""), ""), -1) {
				if match[2] == "(" {
					continue
				}
				labels := served[match[1]]
				if checked++; labels == nil {
					t.Errorf("%s: %s is not served", panel.Title, match[1])
					continue
				}
				for _, label := range used {
					if labels[label] == nil {
						t.Errorf("%s: %s has no label %s", panel.Title, match[1], label)
					}
				}
				for _, m := range matcher.FindAllStringSubmatch(match[2], -1) {
					if !slices.Contains(labels[m[1]], m[2]) {
						t.Errorf("%s: %s has no series with %s", panel.Title, match[1], m[0])
					}
				}
			}
		}
	}
	if checked < len(dashboard.Panels) || checked == 0 {
		t.Errorf("found only %d metrics in %d panels", checked, len(dashboard.Panels))
	}
}
