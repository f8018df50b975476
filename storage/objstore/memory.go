package objstore

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"sync"
)

// Memory is a Store in memory that knows what a crash would leave. The zero value is empty.
type Memory struct {
	mu      sync.RWMutex
	objects map[string]*memoryObject
}

type memoryObject struct {
	store      *Memory
	data       []byte
	syncedSize int
	nameSynced bool
}

// Path implements Store.
func (m *Memory) Path(name string) string { return name }

// Create implements Store.
func (m *Memory) Create(name string) (Writer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.objects == nil {
		m.objects = map[string]*memoryObject{}
	}
	m.objects[name] = &memoryObject{store: m}
	return m.objects[name], nil
}

func (o *memoryObject) Write(p []byte) (int, error) {
	o.store.mu.Lock()
	defer o.store.mu.Unlock()
	o.data = append(o.data, p...)
	return len(p), nil
}

func (o *memoryObject) Sync() error {
	o.store.mu.Lock()
	defer o.store.mu.Unlock()
	o.syncedSize = len(o.data)
	return nil
}

func (o *memoryObject) Close() error { return nil }

// SyncNames implements Store.
func (m *Memory) SyncNames(dir string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, object := range m.objects {
		if path.Dir(name) == dir {
			object.nameSynced = true
		}
	}
	return nil
}

// ReadAt implements Store.
func (m *Memory) ReadAt(name string, p []byte, offset int64) (int, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	object := m.objects[name]
	if object == nil {
		return 0, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return bytes.NewReader(object.data).ReadAt(p, offset)
}

// Remove implements Store.
func (m *Memory) Remove(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.objects, name)
	return nil
}

// List implements Store.
func (m *Memory) List(dir string) ([]string, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var names []string
	for name := range m.objects {
		if isUnder(name, dir) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// AfterCrash returns a copy of m without what was not synced.
func (m *Memory) AfterCrash() *Memory {
	m.mu.RLock()
	defer m.mu.RUnlock()
	crashed := &Memory{objects: map[string]*memoryObject{}}
	for name, object := range m.objects {
		if object.nameSynced {
			crashed.objects[name] = &memoryObject{store: crashed, data: bytes.Clone(object.data[:object.syncedSize]),
				syncedSize: object.syncedSize, nameSynced: true}
		}
	}
	return crashed
}
