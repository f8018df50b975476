package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"pimento/engine/cluster"
)

var clusterFamilies = []family{
	ofCluster(gauge, "pimento_cluster_executors", "Executors that are up.", func(s *cluster.Status) (up int64) {
		for _, m := range s.Members {
			if m.IsUp {
				up++
			}
		}
		return up
	}),
	ofCluster(counter, "pimento_cluster_tasks_total", "Tasks that executors were given.", func(s *cluster.Status) int64 { return s.Tasks }),
	ofCluster(counter, "pimento_cluster_task_retries_total", "Tasks that failed and were run again.", func(s *cluster.Status) int64 { return s.Retries }),
	ofCluster(counter, "pimento_cluster_scheduler_tasks_total", "Tasks that the scheduler ran in an executor's place.", func(s *cluster.Status) int64 { return s.OwnTasks }),
	ofCluster(counter, "pimento_cluster_trino_queries_total", "Shuffles that Trino finished.", func(s *cluster.Status) int64 { return s.TrinoQueries }),
	ofCluster(counter, "pimento_cluster_trino_fallbacks_total", "Shuffles that the scheduler ran, as Trino failed or was down.", func(s *cluster.Status) int64 { return s.TrinoFallbacks }),
	ofCluster(counter, "pimento_cluster_rows_transferred_total", "Rows that crossed between nodes.", func(s *cluster.Status) int64 { return s.RowsSent + s.RowsReceived }),
}

// ofCluster declares a family that only a scheduler has.
func ofCluster(kind prometheus.ValueType, name, help string, read func(*cluster.Status) int64) family {
	return labelled(kind, name, help, nil, func(r *reading, emit func(int64, ...string)) {
		if r.cluster != nil {
			emit(read(r.cluster))
		}
	})
}
