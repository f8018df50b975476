package mysql

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	events "github.com/go-mysql-org/go-mysql/replication"

	"pimento/sql/pgerror"
)

// heldBytes is how much of a transaction waits in memory.
const heldBytes = 4 << 20

// heldEvents is the events of a transaction that may yet be rolled back. A server may log
// rows that were, if their transaction has also done something that cannot be undone.
type heldEvents struct {
	// The first spooled bytes are in the file, and the rest in memory.
	file       *os.File
	spooled    int64
	memory     []byte
	savepoints []savepoint
	// hasPassed is set once any have been let go.
	hasPassed bool
}

type savepoint struct {
	name   string
	offset int64
}

func (h *heldEvents) reset() {
	h.close()
	*h = heldEvents{memory: h.memory[:0]}
	if cap(h.memory) > 2*heldBytes {
		h.memory = nil
	}
}

func (h *heldEvents) close() {
	if h.file != nil {
		_ = h.file.Close() // it has no name, and is not needed
	}
}

func (h *heldEvents) isUnused() bool { return len(h.memory) == 0 && h.spooled == 0 && !h.hasPassed }

// isFull is never so after a savepoint.
func (h *heldEvents) isFull() bool { return len(h.memory) >= heldBytes }

func (h *heldEvents) add(e event) (err error) {
	if h.memory = append(h.memory, e...); !h.isFull() || h.savepoints == nil {
		return nil
	}
	if h.file == nil {
		h.file, err = unnamedFile()
	}
	if err == nil {
		_, err = h.file.WriteAt(h.memory, h.spooled)
	}
	if err != nil {
		return pgerror.New(pgerror.IOError, "could not keep a transaction with savepoints in a temporary file: %v", err)
	}
	h.spooled, h.memory = h.spooled+int64(len(h.memory)), h.memory[:0]
	return nil
}

func (h *heldEvents) mark(name string) {
	h.savepoints = append(h.savepoints, savepoint{name, h.spooled + int64(len(h.memory))})
}

// rollBack reports whether there is such a savepoint.
func (h *heldEvents) rollBack(name string) bool {
	for i, point := range slices.Backward(h.savepoints) {
		if strings.EqualFold(point.name, name) {
			h.spooled = min(h.spooled, point.offset)
			h.memory, h.savepoints = h.memory[:point.offset-h.spooled], h.savepoints[:i+1]
			return true
		}
	}
	return false
}

// drain lets go of all the events, which are valid only during the call.
func (h *heldEvents) drain(visit func(event) error) error {
	if h.spooled > 0 {
		if err := readEvents(bufio.NewReader(io.NewSectionReader(h.file, 0, h.spooled)), visit); err != nil {
			return err
		}
	}
	for rest := event(h.memory); len(rest) > 0; rest = rest[rest.size():] {
		e := rest[:rest.size()]
		if e.kind() == events.TABLE_MAP_EVENT { // which the parser keeps
			e = bytes.Clone(e)
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	h.spooled, h.memory, h.hasPassed = 0, h.memory[:0], true
	return nil
}
