package objstore

import "path/filepath"

// Address says how another process reaches a Store. It has a Dir or else a Remote, with its secrets.
type Address struct {
	Dir    string
	Remote Remote
}

func (a Address) String() string { return a.Dir + a.Remote.String() }

// Open returns the Store, as Remote's does.
func (a Address) Open(scratchDir string) (Store, error) {
	if a.Dir != "" {
		return NewLocal(a.Dir), nil
	}
	return a.Remote.Open(scratchDir)
}

// Addressed is a Store that another process may be able to reach.
type Addressed interface {
	Address() (Address, bool)
}

// AddressOf reports false for a Store that only this process has.
func AddressOf(store Store) (Address, bool) {
	if addressed, ok := store.(Addressed); ok {
		return addressed.Address()
	}
	return Address{}, false
}

// Address implements Addressed.
func (l *Local) Address() (Address, bool) {
	dir, err := filepath.Abs(l.root)
	return Address{Dir: dir}, err == nil
}

func (m *mirror) Address() (Address, bool) { return AddressOf((*m)[0]) }

// remoteCopy is the Store at one of a Remote's URLs. Its address is that of all.
type remoteCopy struct {
	Store
	remote Remote
}

func (c *remoteCopy) Address() (Address, bool) { return Address{Remote: c.remote}, true }
