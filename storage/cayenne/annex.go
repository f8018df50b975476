package cayenne

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"pimento/storage/metastore"
)

// annex is a metastore, other than the store's own, that has the segments of some tables.
//
// A commit that changes only one metastore goes straight to it. One that changes
// several is decided in the store's own, which takes the annexes' changes as
// records. Each annex then takes its changes as one numbered step, or Open redoes it.
type annex struct {
	// key is that of its link.
	dir, engine, key string
	db               *metastore.DB
	// link belongs to the leader of the commit queue. Its Redo is nil once the annex has taken the step.
	link annexLink
}

// annexLink is the record of an annex in the store's own metastore.
type annexLink struct {
	// Token is chosen when the store adopts the annex, which keeps it too.
	Token string
	Step  uint64
	Redo  []*metastore.Change
}

// The keys of an annex's records.
const (
	ownerKey = "annex/owner"
	tokenKey = "annex/token"
	stepKey  = "annex/step"
)

func valueOf(records []Record, key string) []byte {
	if i := slices.IndexFunc(records, func(r Record) bool { return r.Key == key }); i >= 0 {
		return records[i].Value
	}
	return nil
}

func (a *annex) record(link annexLink) (Record, error) {
	var value bytes.Buffer
	err := gob.NewEncoder(&value).Encode(link)
	return Record{Key: a.key, Value: value.Bytes()}, err
}

func stepRecord(step uint64) Record {
	return Record{Key: stepKey, Value: strconv.AppendUint(nil, step, 10)}
}

// catchUp takes the step that has been decided, if the annex has not.
func (a *annex) catchUp() error {
	if a.link.Redo == nil {
		return nil
	}
	err := a.db.Commit(append(slices.Clip(a.link.Redo), &metastore.Change{Records: []Record{stepRecord(a.link.Step)}}))
	if err == nil {
		a.link.Redo = nil
	}
	return err
}

// adopt makes the annex a store's, without the tables that the store has since forgotten.
func (a *annex) adopt(owner string) error {
	state, err := a.db.Load()
	if err != nil {
		return err
	}
	if had := string(valueOf(state.Records, ownerKey)); had != owner && (len(state.Tables) > 0 || had == "" && len(state.Records) > 0) {
		return fmt.Errorf("the metastore in %q belongs to a catalog or to another data directory; name another directory, or remove this one if its data is not needed", a.dir)
	}
	a.link = annexLink{Token: rand.Text()}
	change := &metastore.Change{DroppedTables: state.Tables,
		Records: []Record{{Key: ownerKey, Value: []byte(owner)}, {Key: tokenKey, Value: []byte(a.link.Token)}, stepRecord(0)}}
	for _, segment := range state.Segments {
		change.RemovedSegments = append(change.RemovedSegments, segment.ID)
	}
	return a.db.Commit([]*metastore.Change{change})
}

// errNotLinked says that there is no metastore where an annex was, or another one.
var errNotLinked = errors.New("the metastore is missing")

// resume brings the annex up to its link, and returns its state.
func (a *annex) resume(link []byte) (*metastore.State, error) {
	if err := gob.NewDecoder(bytes.NewReader(link)).Decode(&a.link); err != nil {
		return nil, err
	}
	state, err := a.db.Load()
	if err != nil {
		return nil, err
	} else if string(valueOf(state.Records, tokenKey)) != a.link.Token {
		return nil, errNotLinked
	}
	switch step, err := strconv.ParseUint(string(valueOf(state.Records, stepKey)), 10, 64); {
	case err != nil:
		return nil, err
	case step == a.link.Step:
		a.link.Redo = nil
		return state, nil
	case step+1 != a.link.Step:
		return nil, errors.New("it is not from the same moment as the data directory; restore both from one backup")
	}
	if err := a.catchUp(); err != nil {
		return nil, err
	}
	return a.db.Load()
}

// annexChanges is what a group of commits does to annexes.
type annexChanges map[*annex][]*metastore.Change

// listAnnexedTables keeps the list of tables in the store's own metastore complete.
func (d *draft) listAnnexedTables() {
	for _, j := range d.annexed {
		d.DroppedTables, d.CreatedTables = append(d.DroppedTables, j.DroppedTables...), append(d.CreatedTables, j.CreatedTables...)
	}
}

// addedSegments returns those of every journal.
func (d *draft) addedSegments() []metastore.Segment {
	added := slices.Concat(d.AddedSegments, d.transient.AddedSegments)
	for _, j := range d.annexed {
		added = append(added, j.AddedSegments...)
	}
	return added
}

// readyAnnexes fails a commit to an annex that still cannot take the step before.
func (d *draft) readyAnnexes() error {
	for a, j := range d.annexed {
		if err := a.catchUp(); err != nil {
			return d.store.writeFailure(err)
		}
		d.Retired = append(d.Retired, j.Retired...)
	}
	return nil
}

func (c annexChanges) add(d *draft) (added bool) {
	for a, j := range d.annexed {
		if !j.IsEmpty() {
			c[a], added = append(c[a], &j.Change), true
		}
	}
	return added
}

// commitAcross commits changes to the store's own metastore and to annexes as one. With an annex, it always syncs.
func (s *Store) commitAcross(own []*metastore.Change, annexed annexChanges) error {
	if len(annexed) == 0 {
		return s.meta.Commit(own)
	}
	decision := &metastore.Change{}
	for a, changes := range annexed {
		if len(own) == 0 && len(annexed) == 1 {
			return a.db.Commit(changes)
		}
		record, err := a.record(annexLink{Token: a.link.Token, Step: a.link.Step + 1, Redo: changes})
		if err != nil {
			return err
		}
		decision.Records = append(decision.Records, record)
	}
	if err := s.meta.Commit(append(own, decision)); err != nil {
		return err
	}
	for a, changes := range annexed {
		a.link.Step, a.link.Redo = a.link.Step+1, changes
		// The commit stands. Only those that follow it into the annex fail.
		if err := s.writeFailure(a.catchUp()); err != nil {
			s.options.Log.Warn().Err(err).Str("directory", a.dir).Msg("could not write to a metastore")
		}
	}
	return nil
}
