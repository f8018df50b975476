package spicepod

import (
	"maps"
	"slices"
	"time"

	"pimento/sql/pgerror"
)

// MinMemoryLimit is the least memory with which a server can work.
const MinMemoryLimit = 8 << 20

// Runtime is what `runtime` says of the server as a whole. A zero field is not given.
type Runtime struct {
	MemoryLimit   int64 // in bytes
	TempDirectory string
	QueryTimeout  time.Duration
	// ShutdownTimeout may point to 0.
	ShutdownTimeout *time.Duration
	// LoadParallelism is how many refreshes may run at once.
	LoadParallelism int
	// Goals are those of the datasets that have none of their own.
	Goals     Goals
	Scheduler *Scheduler
	// Verbose is any output_level but info.
	Verbose bool
}

func (d *decoder) runtime(v value, pod *Pod) {
	var old Runtime
	r := &pod.Runtime
	readers := d.resources(&old) // where Spice had them before runtime.query
	maps.Copy(readers, fields{
		"params":                   func(v value) { d.runtimeParams(v, pod) },
		"auth":                     func(v value) { d.auth(v, pod) },
		"tls":                      func(v value) { pod.Certificate = d.certificate(v) },
		"cors":                     func(v value) { pod.AllowedOrigins = d.allowedOrigins(v) },
		"caching":                  func(v value) { d.caching(v, &pod.ResultsCache) },
		"task_history":             func(v value) { d.taskHistory(v, &pod.TaskHistory) },
		"results_cache":            func(v value) { d.resultsCache(v, &pod.ResultsCache, "cache_max_size") },
		"scheduler":                func(v value) { r.Scheduler = d.scheduler(v) },
		"query":                    func(v value) { d.query(v, r) },
		"dataset_load_parallelism": func(v value) { r.LoadParallelism = int(d.integer(v, 1, 1<<20)) },
		"shutdown_timeout":         func(v value) { r.ShutdownTimeout = new(d.duration(v)) },
		"output_level":             func(v value) { r.Verbose = d.oneOf(v, "info", "verbose", "very_verbose") > 0 },
		"ready_state":              func(v value) { d.onlyDefault(v, "on_load", "on_registration") },
	})
	d.mapping(v, d.ignoring(readers, "telemetry", "tracing", "flight", "metrics", "cpu", "mcp",
		"functions", "source_rate_control"), "authorization")
	migrate(d, v, "memory_limit", old.MemoryLimit, &r.MemoryLimit)
	migrate(d, v, "temp_directory", old.TempDirectory, &r.TempDirectory)
}

// migrate gives a setting the value of its old key, unless the new one is there too.
func migrate[T comparable](d *decoder, runtime value, key string, old T, setting *T) {
	var unset T
	if *setting == unset {
		*setting = old
	} else if v, ok := runtime.find(key); ok {
		d.warn(v, "it has no effect beside runtime.query."+key)
	}
}

func (d *decoder) resources(r *Runtime) fields {
	return fields{
		"memory_limit": func(v value) {
			if r.MemoryLimit = d.bytes(v); r.MemoryLimit > 0 && r.MemoryLimit < MinMemoryLimit {
				d.fail(v, "%q is less than %dMiB", v.text, MinMemoryLimit>>20)
			}
		},
		"temp_directory": func(v value) { r.TempDirectory = d.localPath(v) },
	}
}

func (d *decoder) query(v value, r *Runtime) {
	readers := d.resources(r)
	readers["timeout"] = func(v value) {
		faults := len(d.errors)
		if r.QueryTimeout = d.duration(v); r.QueryTimeout < time.Millisecond && len(d.errors) == faults {
			d.fail(v, "%q is less than 1ms", v.text)
		}
	}
	d.mapping(v, d.ignoring(readers, "spill_compression", "max_concurrent_queries", "target_partitions", "prefer_hash_join"))
}

// runtimeParams reads a section in which Spice allows any key. So only one that is nearly Pimento's is taken for a mistake.
func (d *decoder) runtimeParams(v value, pod *Pod) {
	const typo = 2
	readers := d.withTuning(&pod.Tuning, fields{})
	for key, goal := range pod.Runtime.Goals.byKey() {
		readers[key] = func(v value) { *goal = d.duration(v) }
	}
	own := slices.Collect(maps.Keys(readers))
	for _, e := range v.entries {
		if !slices.ContainsFunc(own, func(key string) bool { return pgerror.EditDistance(e.key, key) <= typo || key == "cayenne_"+e.key }) {
			d.ignoring(readers, e.key)
		}
	}
	d.mapping(v, readers)
}

// onlyDefault reads one of Spice's choices, of which Pimento has only the first.
func (d *decoder) onlyDefault(v value, choices ...string) {
	if d.oneOf(v, choices...) > 0 {
		d.warn(v, "it has no effect in Pimento, which acts as with "+choices[0])
	}
}
