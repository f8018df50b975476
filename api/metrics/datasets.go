package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"pimento/engine/refresh"
)

var refreshLabels = []string{"dataset", "mode"}

var datasetFamilies = []family{
	labelled(gauge, "dataset_load_state", "0 initializing, 1 ready, 3 failed, 4 refreshing.", []string{"dataset"}, func(r *reading, emit func(int, ...string)) {
		for _, s := range r.datasets {
			emit(int(s.State), s.Label())
		}
	}),
	perCopy(counter, "dataset_acceleration_refresh_errors", "Loads and refreshes that failed.", func(s *refresh.Status) (int64, bool) { return s.Failures, true }),
	perCopy(counter, "dataset_acceleration_refresh_rows_written", "Rows that refreshes have written.", func(s *refresh.Status) (int64, bool) { return s.RowsWritten, true }),
	perCopy(counter, "dataset_acceleration_refresh_bytes_written", "Size in memory of the rows that those refreshes read.",
		func(s *refresh.Status) (int64, bool) { return s.BytesWritten, true }),
	perCopy(gauge, "dataset_acceleration_refresh_lag_ms", "Age of the latest time_column when the last refresh ended.",
		func(s *refresh.Status) (int64, bool) {
			return s.LastRefresh.UnixMilli() - s.Newest.UnixMilli(), !s.Newest.IsZero()
		}),
	perCopy(gauge, "dataset_acceleration_last_refresh_time_ms", "Unix time at which the last refresh succeeded.",
		func(s *refresh.Status) (int64, bool) { return s.LastRefresh.UnixMilli(), !s.LastRefresh.IsZero() }),
	durations("dataset_acceleration_refresh_duration_ms", "Milliseconds that the refreshes which succeeded took.", refreshLabels, func(r *reading, emit emitDurations) {
		for _, s := range r.datasets {
			if s.Acceleration != nil {
				emit(&s.Refreshes, s.Label(), s.Acceleration.RefreshMode)
			}
		}
	}),
}

// perCopy has a series for each accelerated dataset for which read has a value.
func perCopy(kind prometheus.ValueType, name, help string, read func(*refresh.Status) (int64, bool)) family {
	return labelled(kind, name, help, refreshLabels, func(r *reading, emit func(int64, ...string)) {
		for _, s := range r.datasets {
			if value, ok := read(&s); ok && s.Acceleration != nil {
				emit(value, s.Label(), s.Acceleration.RefreshMode)
			}
		}
	})
}
