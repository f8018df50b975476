package exec

import (
	"sync"

	"pimento/planner/plan"
	"pimento/sql/pgerror"
)

// with lets the first reference that is read run the definition.
func (r *run) with(n *plan.With) (*stream, error) {
	r.mu.Lock()
	if r.ctes == nil {
		r.ctes = map[int]func() (*sharedRows, error){}
	}
	r.ctes[n.ID] = sync.OnceValues(func() (*sharedRows, error) { return r.materialize(n.Definition) })
	r.mu.Unlock()
	return r.stream(n.Body)
}

func (r *run) cteRef(n *plan.CTERef) (*stream, error) {
	for owner := r; owner != nil; owner = owner.parent {
		owner.mu.Lock()
		rows := owner.ctes[n.ID]
		owner.mu.Unlock()
		if rows == nil {
			continue
		}
		t, err := rows()
		if err != nil {
			return nil, err
		}
		s := t.stream().pick(n.Source)
		s.columns = n.Output
		return s, nil
	}
	return nil, pgerror.Internal("WITH query %q is out of reach", n.Name)
}
