package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"pimento/engine/observe"
)

var protocolLabel = []string{"protocol"}

var queryFamilies = []family{
	perProtocol("query_executions", "Top-level statements that have ended, failed and cached ones too.", func(c *observe.Counts) uint64 { return c.Statements }),
	perProtocol("query_failures", "Statements that failed.", func(c *observe.Counts) uint64 { return c.Failures }),
	perProtocol("query_returned_rows", "Rows that were sent to clients.", func(c *observe.Counts) uint64 { return c.RowsReturned }),
	labelled(gauge, "query_active_count", "Statements that are running.", protocolLabel, func(r *reading, emit func(int, ...string)) {
		for frontEnd := range observe.FrontEnds {
			emit(r.Active[frontEnd.String()], frontEnd.String())
		}
	}),
	durations("query_duration_ms", "Milliseconds from a statement's start to its end.", protocolLabel, func(r *reading, emit emitDurations) {
		for frontEnd := range observe.FrontEnds {
			emit(&r.Statements[frontEnd], frontEnd.String())
		}
	}),
}

func perProtocol(name, help string, read func(*observe.Counts) uint64) family {
	return labelled(counter, name, help, protocolLabel, func(r *reading, emit func(uint64, ...string)) {
		for frontEnd := range observe.FrontEnds {
			emit(read(&r.Statements[frontEnd]), frontEnd.String())
		}
	})
}

type emitDurations func(counts *observe.Counts, labels ...string)

func durations(name, help string, labels []string, read func(*reading, emitDurations)) family {
	desc := prometheus.NewDesc(name, help, labels, nil)
	return family{name, desc, func(r *reading, out chan<- prometheus.Metric) {
		read(r, func(counts *observe.Counts, labels ...string) {
			buckets, within := map[float64]uint64{}, uint64(0)
			for i, bound := range observe.DurationBounds {
				within += counts.Durations[i]
				buckets[milliseconds(bound)] = within
			}
			metric, err := prometheus.NewConstHistogram(desc, counts.Statements, milliseconds(counts.Duration), buckets, labels...)
			if err != nil {
				metric = prometheus.NewInvalidMetric(desc, err)
			}
			out <- metric
		})
	}}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
