package spicepod

import (
	"cmp"
	"time"
)

// TaskHistory is runtime.task_history. The zero value is the default.
type TaskHistory struct {
	Disabled bool
	// CapturesOutput is captured_output: truncated.
	CapturesOutput bool
	// RetentionPeriod and RetentionCheckInterval are 0 if they are not set.
	RetentionPeriod, RetentionCheckInterval time.Duration
	// MinSQLDuration is how long a statement must take to be kept.
	MinSQLDuration time.Duration
}

// Captures reports whether the first rows of results are kept.
func (h *TaskHistory) Captures() bool { return h.CapturesOutput && !h.Disabled }

// Retention returns how long a task is kept after its end.
func (h *TaskHistory) Retention() time.Duration { return cmp.Or(h.RetentionPeriod, 8*time.Hour) }

// CheckInterval returns how often the tasks that are older than that are freed.
func (h *TaskHistory) CheckInterval() time.Duration {
	return cmp.Or(h.RetentionCheckInterval, 15*time.Minute)
}

func (d *decoder) taskHistory(v value, h *TaskHistory) {
	period := func(v value) time.Duration {
		faults := len(d.errors)
		duration := d.duration(v)
		if duration < time.Second && len(d.errors) == faults {
			d.fail(v, "%q is less than 1s", v.text)
		}
		return duration
	}
	d.mapping(v, d.ignoring(fields{
		"enabled":                  func(v value) { h.Disabled = !d.boolean(v) },
		"captured_output":          func(v value) { h.CapturesOutput = d.oneOf(v, "none", "truncated") == 1 },
		"retention_period":         func(v value) { h.RetentionPeriod = period(v) },
		"retention_check_interval": func(v value) { h.RetentionCheckInterval = period(v) },
		"min_sql_duration":         func(v value) { h.MinSQLDuration = d.duration(v) },
		"captured_plan":            func(v value) { d.onlyDefault(v, "none", "explain", "explain analyze") },
		"captured_context": func(v value) {
			if v.text == "redacted" { // to ignore it would keep what the user means to hide
				d.fail(v, "%q is not supported; set enabled to false to keep no statements", v.text)
			} else {
				d.onlyDefault(v, "truncated", "full")
			}
		},
	}, "min_plan_duration"))
}
