package txn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"pimento/storage/objstore"
)

// RestoredName is that of the file, in a data directory that has come from a backup, which holds its Restored.
const RestoredName = "restored.json"

// Restored keeps a data directory that has come from a backup away from what the original has. It is zero for any other.
type Restored struct {
	// Unfinished is set until the restore has ended.
	Unfinished bool `json:"unfinished,omitempty"`
	// IgnoresPlaces keeps everything in the data directory, whatever places the spicepod names.
	IgnoresPlaces bool `json:"ignores_places"`
	// AvoidsStreams gives it change streams of its own, and refuses those that the spicepod names.
	AvoidsStreams bool `json:"avoids_streams"`
}

// ReadRestored fails for a data directory whose restore has not ended.
func ReadRestored(dataDir string) (r Restored, _ error) {
	path := filepath.Join(dataDir, RestoredName)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	defer func() { _ = file.Close() }() // it is only read
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, fmt.Errorf("cannot read %q: %w", path, err)
	} else if r.Unfinished {
		return r, fmt.Errorf("a restore into %q has not ended; if it has failed, remove that directory and restore again", dataDir)
	}
	return r, nil
}

// Write durably replaces the file.
func (r Restored) Write(dataDir string) error {
	text, _ := json.MarshalIndent(r, "", "  ") // flags cannot fail
	return objstore.NewLocal(dataDir).Replace(RestoredName, append(text, '\n'))
}

// Restored returns that of the data directory.
func (m *Manager) Restored() Restored { return m.restored }
