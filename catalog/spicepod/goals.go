package spicepod

import "time"

// Goals is what a copy that follows a stream should achieve. A zero field is not given.
type Goals struct{ Freshness, ReplicationLag, QueryLatency time.Duration }

func (g *Goals) byKey() map[string]*time.Duration {
	return map[string]*time.Duration{"cayenne_goal_freshness": &g.Freshness, "cayenne_goal_replication_lag": &g.ReplicationLag, "cayenne_goal_query_latency": &g.QueryLatency}
}

// Goals reads those of an acceleration.
func (r *ParamReader) Goals(defaults Goals) Goals {
	for key, goal := range defaults.byKey() {
		*goal = r.Duration(key, *goal)
	}
	return defaults
}
