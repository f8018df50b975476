package metrics

import (
	"log"
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"

	"pimento/engine"
	"pimento/engine/cluster"
	"pimento/engine/refresh"
)

// maxScrapes bounds the work that clients without credentials can cause at once.
const maxScrapes = 8

// Exporter is the handler of /metrics. Until it has an engine, it reports only on the process.
type Exporter struct {
	http.Handler
	engine   atomic.Pointer[engine.Engine]
	datasets atomic.Pointer[refresh.Manager]
}

// New returns an exporter without an engine.
func New(logger zerolog.Logger) *Exporter {
	e, registry := &Exporter{}, prometheus.NewRegistry()
	registry.MustRegister(e, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	e.Handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes,
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: log.New(logger, "", 0)})
	return e
}

// Watch starts reporting on an engine. It may be closed while scrapes go on.
func (e *Exporter) Watch(db *engine.Engine) { e.engine.Store(db) }

// WatchDatasets adds the engine's datasets.
func (e *Exporter) WatchDatasets(datasets *refresh.Manager) { e.datasets.Store(datasets) }

// Describe implements prometheus.Collector.
func (*Exporter) Describe(out chan<- *prometheus.Desc) {
	for _, f := range families {
		out <- f.desc
	}
}

// Collect implements prometheus.Collector.
func (e *Exporter) Collect(out chan<- prometheus.Metric) {
	db := e.engine.Load()
	if db == nil {
		return
	}
	r := &reading{Counters: db.Counters(), Usage: db.Usage(), cluster: db.ClusterStatus()}
	if datasets := e.datasets.Load(); datasets != nil {
		r.datasets = datasets.AllStatuses()
	}
	for _, f := range families {
		f.collect(r, out)
	}
}

// reading is all that one scrape reports.
type reading struct {
	engine.Counters
	engine.Usage
	datasets []refresh.Status
	cluster  *cluster.Status
}

// family is the series of one name.
type family struct {
	name    string
	desc    *prometheus.Desc
	collect func(*reading, chan<- prometheus.Metric)
}

const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue

type number interface{ int | int64 | uint64 | float64 }

// labelled declares a family whose read calls emit once for each series.
func labelled[N number](kind prometheus.ValueType, name, help string, labels []string, read func(r *reading, emit func(N, ...string))) family {
	desc := prometheus.NewDesc(name, help, labels, nil)
	return family{name, desc, func(r *reading, out chan<- prometheus.Metric) {
		read(r, func(value N, labels ...string) {
			metric, err := prometheus.NewConstMetric(desc, kind, float64(value), labels...)
			if err != nil {
				metric = prometheus.NewInvalidMetric(desc, err)
			}
			out <- metric
		})
	}}
}

// single declares a family of one series.
func single[N number](kind prometheus.ValueType, name, help string, read func(*reading) N) family {
	return labelled(kind, name, help, nil, func(r *reading, emit func(N, ...string)) { emit(read(r)) })
}
