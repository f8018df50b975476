package spicepod

import (
	"strings"
	"time"

	"pimento/storage/objstore"
)

// Scheduler is runtime.scheduler, with its defaults.
type Scheduler struct {
	// State is where a cluster's files are by default. It is zero if state_location is not given.
	State                                               objstore.Address
	AssignmentInterval, DiscoveryTimeout                time.Duration
	MaxAssignmentsPerInterval, MaxPartitionsPerExecutor int
	// Trino is nil if the pod names none.
	Trino *Trino
}

// DefaultScheduler is that of a pod without the section.
var DefaultScheduler = Scheduler{AssignmentInterval: 30 * time.Second, DiscoveryTimeout: time.Minute, MaxAssignmentsPerInterval: 100, MaxPartitionsPerExecutor: 1000}

func (d *decoder) scheduler(v value) *Scheduler {
	s := DefaultScheduler
	d.mapping(v, fields{
		"state_location":                         func(location value) { s.State = d.stateLocation(v, location) },
		"params":                                 readElsewhere,
		"trino":                                  func(v value) { s.Trino = d.trino(v) },
		"partition_assignment_interval":          d.interval(&s.AssignmentInterval),
		"partition_discovery_timeout":            d.interval(&s.DiscoveryTimeout),
		"max_partition_assignments_per_interval": func(v value) { s.MaxAssignmentsPerInterval = int(d.integer(v, 1, 1<<30)) },
		"max_partitions_per_executor":            func(v value) { s.MaxPartitionsPerExecutor = int(d.integer(v, 1, 1<<30)) },
	})
	if v.has("params") {
		d.require(v, "state_location")
	}
	return &s
}

func (d *decoder) interval(to *time.Duration) func(value) {
	return func(v value) {
		faults := len(d.errors)
		if *to = d.duration(v); *to < time.Millisecond && len(d.errors) == faults {
			d.fail(v, "%q is less than 1ms", v.text)
		}
	}
}

func (d *decoder) stateLocation(section, location value) (state objstore.Address) {
	given, hasParams := section.find("params")
	if !hasParams {
		given = value{&node{kind: null, line: section.line}, section.path + ".params"}
	}
	params := d.params(given).Reader()
	if text, _ := d.text(location); !strings.HasPrefix(text, "s3://") {
		state.Dir = d.localPath(location)
	} else if text = strings.TrimRight(text, "/"); isS3URL(text) {
		state.Remote = *params.s3Access(stateS3, text)
	} else {
		d.fail(location, "a URL here must have the form s3://BUCKET/PREFIX")
	}
	if err := params.Err(); err != nil {
		d.errors = append(d.errors, err)
	}
	d.warnings = append(d.warnings, params.Warnings()...)
	return state
}
