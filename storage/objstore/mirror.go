package objstore

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
)

type mirror []Store

// Mirror returns a Store that writes to all of one or more others, and reads from the first that answers.
func Mirror(copies ...Store) Store {
	if len(copies) == 1 {
		return copies[0]
	}
	return (*mirror)(&copies)
}

// Copies returns the members of a Mirror, or else the store itself.
func Copies(store Store) []Store {
	if m, ok := store.(*mirror); ok {
		return *m
	}
	return []Store{store}
}

// forAll calls do on every item at once.
func forAll[T any](items []T, do func(T) error) error {
	errs := make([]error, len(items))
	var calls sync.WaitGroup
	for i, item := range items {
		calls.Go(func() { errs[i] = do(item) })
	}
	calls.Wait()
	return errors.Join(errs...)
}

// Path implements Store.
func (m *mirror) Path(name string) string { return (*m)[0].Path(name) }

// Create implements Store.
func (m *mirror) Create(name string) (Writer, error) {
	var writers mirrorWriter
	for _, store := range *m {
		w, err := store.Create(name)
		if err != nil {
			return nil, errors.Join(err, writers.Abandon())
		}
		writers = append(writers, w)
	}
	return writers, nil
}

type mirrorWriter []Writer

func (m mirrorWriter) Write(p []byte) (int, error) {
	for _, w := range m {
		if n, err := w.Write(p); err != nil {
			return n, err
		}
	}
	return len(p), nil
}

func (m mirrorWriter) Sync() error    { return forAll(m, Writer.Sync) }
func (m mirrorWriter) Close() error   { return forAll(m, Writer.Close) }
func (m mirrorWriter) Abandon() error { return forAll(m, Abandon) }

// SyncNames implements Store.
func (m *mirror) SyncNames(dir string) error {
	return forAll(*m, func(s Store) error { return s.SyncNames(dir) })
}

// ReadAt implements Store. An object is missing only if every member says so.
func (m *mirror) ReadAt(name string, p []byte, offset int64) (_ int, failure error) {
	for _, store := range *m {
		n, err := store.ReadAt(name, p, offset)
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		} else if failure == nil || errors.Is(failure, fs.ErrNotExist) {
			failure = err
		}
	}
	return 0, failure
}

// Remove implements Store.
func (m *mirror) Remove(name string) error {
	return forAll(*m, func(s Store) error { return s.Remove(name) })
}

// List implements Store.
func (m *mirror) List(dir string) (all []string, _ error) {
	for _, store := range *m {
		names, err := store.List(dir)
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}
