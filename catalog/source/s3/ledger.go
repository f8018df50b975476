package s3

import (
	"maps"
	"slices"
	"sync"
	"time"

	"pimento/catalog/source/files"
)

// ledger is the objects whose rows a copy has. One goroutine changes it, and only hadAt is for others.
type ledger struct {
	mu      sync.Mutex
	entries map[string]entry
	// position leaves out the objects that have been removed, so that a listing can account for it.
	position position
	// first is the first object that was entered, if any.
	first files.Object
}

type entry struct {
	files.Object
	// since is the stamp of the first position that had its rows.
	since     int64
	isRemoved bool
}

func (l *ledger) reset(objects []files.Object, stamp int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries, l.position, l.first = make(map[string]entry, len(objects)), position{stamp: stamp}, files.Object{}
	for _, object := range objects {
		l.enter(object, false)
	}
}

// note records that an object has been appended or is back, or else that it has been removed.
func (l *ledger) note(object files.Object, isRemoved bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.position.stamp = l.nextStamp()
	l.enter(object, isRemoved)
}

func (l *ledger) nextStamp() int64 { return max(l.position.stamp+1, time.Now().UnixMilli()) }

func (l *ledger) enter(object files.Object, isRemoved bool) {
	e, isKnown := l.entries[object.Name]
	if !isKnown {
		e = entry{Object: object, since: l.position.stamp}
	}
	if len(l.entries) == 0 {
		l.first = object
	}
	e.isRemoved = isRemoved
	l.entries[object.Name] = e
	if l.position.digest.flip(digestOf(object)); isRemoved {
		l.position.count--
	} else {
		l.position.count++
	}
}

func (l *ledger) hadAt(path string, stamp int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, isKnown := l.entries[path]
	return isKnown && e.since <= stamp
}

// sampledAtEachEnd leaves room for one more among the files that a format of text looks at.
const sampledAtEachEnd = 127

// sample returns the first and the last, by name, of the objects that are still there.
func (l *ledger) sample() (objects []files.Object) {
	for _, name := range slices.Sorted(maps.Keys(l.entries)) {
		if e := l.entries[name]; !e.isRemoved {
			objects = append(objects, e.Object)
		}
	}
	if len(objects) > 2*sampledAtEachEnd {
		return slices.Delete(objects, sampledAtEachEnd, len(objects)-sampledAtEachEnd)
	}
	return objects
}
