package objstore

import "fmt"

// Operation is a kind of call that Faulty can fail.
type Operation string

// The operations.
const (
	OpCreate    Operation = "create"
	OpWrite     Operation = "write"
	OpSync      Operation = "sync"
	OpSyncNames Operation = "sync names"
	OpRead      Operation = "read"
	OpRemove    Operation = "remove"
)

// Faulty is a Store whose calls fail on demand.
type Faulty struct {
	Store
	// Fault runs before each call, on any goroutine. An error fails the call.
	Fault func(op Operation, name string) error
}

func (f *Faulty) do(op Operation, name string, call func() error) error {
	err := f.Fault(op, name)
	switch {
	case err == nil:
		return call()
	case op == OpSync || op == OpSyncNames:
		return fmt.Errorf("%w: %w", ErrSync, err)
	}
	return err
}

// Create implements Store.
func (f *Faulty) Create(name string) (Writer, error) {
	if err := f.Fault(OpCreate, name); err != nil {
		return nil, err
	}
	w, err := f.Store.Create(name)
	if err != nil {
		return nil, err
	}
	return faultyWriter{w, f, name}, nil
}

// SyncNames implements Store.
func (f *Faulty) SyncNames(dir string) error {
	return f.do(OpSyncNames, dir, func() error { return f.Store.SyncNames(dir) })
}

// ReadAt implements Store.
func (f *Faulty) ReadAt(name string, p []byte, offset int64) (int, error) {
	if err := f.Fault(OpRead, name); err != nil {
		return 0, err
	}
	return f.Store.ReadAt(name, p, offset)
}

// Remove implements Store.
func (f *Faulty) Remove(name string) error {
	return f.do(OpRemove, name, func() error { return f.Store.Remove(name) })
}

type faultyWriter struct {
	Writer
	store *Faulty
	name  string
}

// Write leaves half of p behind when it fails, as a full disk may.
func (w faultyWriter) Write(p []byte) (int, error) {
	if err := w.store.Fault(OpWrite, w.name); err != nil {
		n, _ := w.Writer.Write(p[:len(p)/2])
		return n, err
	}
	return w.Writer.Write(p)
}

func (w faultyWriter) Sync() error { return w.store.do(OpSync, w.name, w.Writer.Sync) }
