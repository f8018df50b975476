package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pimento/sql/pgerror"
	"pimento/storage/objstore"
)

// format numbers the layout of records and results.
const format = 1

// A job's files are named by its ID and these.
const recordSuffix, resultSuffix, draftSuffix = ".json", ".rows", ".tmp"

type record struct {
	Format int `json:"format"`
	Job
}

var errNewerFormat = errors.New("a newer version of Pimento wrote it")

func decodeRecord(text []byte) (Job, error) {
	var r record
	// A member that has changed its type does not keep the others from being read.
	switch err := json.Unmarshal(text, &r); {
	case r.Format > format:
		return Job{}, fmt.Errorf("%w, in format %d, and this one reads format %d; run that version, or remove the directory with its results", errNewerFormat, r.Format, format)
	case err != nil:
		return Job{}, err
	case r.Format != format || !slices.Contains([]Status{Pending, Running, Succeeded, Failed, Cancelled}, r.Status) ||
		(r.Status == Failed) != (r.Error != nil) || r.Rows < 0 || r.Rows > r.Bytes || (r.Status == Succeeded) != (r.Bytes > 0):
		return Job{}, errors.New("it is not a query's record")
	}
	return r.Job, nil
}

func (s *Store) path(name string) string { return filepath.Join(s.config.Dir, name) }

func (s *Store) create(name string) (*os.File, error) {
	return os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

func (s *Store) syncNames() error { return objstore.NewLocal(s.config.Dir).SyncNames(".") }

// remove leaves what it cannot remove to the next start.
func (s *Store) remove(name string) {
	if err := os.Remove(s.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.config.Log.Warn().Err(err).Msg("could not remove a file of an async query")
	}
}

// save replaces a job's record, whole and durably.
func (s *Store) save(job Job) error {
	draft := job.ID + draftSuffix
	file, err := s.create(draft)
	if err != nil {
		return writeFailure(err)
	}
	if err = errors.Join(json.NewEncoder(file).Encode(record{format, job}), objstore.Seal(file)); err == nil {
		err = os.Rename(s.path(draft), s.path(job.ID+recordSuffix))
	}
	if err != nil {
		s.remove(draft)
		return writeFailure(err)
	}
	return writeFailure(s.syncNames())
}

func writeFailure(err error) error {
	code := pgerror.IOError
	if err == nil {
		return nil
	} else if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code = pgerror.DiskFull
	}
	return pgerror.New(code, "could not write the query's files: %w", err)
}

// recover changes no file until it has found none of a newer format. It leaves those of a damaged record alone.
func (s *Store) recover() error {
	if err := errors.Join(objstore.MakeDir(s.config.Dir), os.Chmod(s.config.Dir, 0o700)); err != nil {
		return err
	}
	files, err := os.ReadDir(s.config.Dir)
	if err != nil {
		return err
	}
	var unfinished []Job
	keepsResult := map[string]bool{}
	for _, file := range files {
		id, isRecord := strings.CutSuffix(file.Name(), recordSuffix)
		if !isRecord {
			continue
		}
		var job Job
		text, err := os.ReadFile(s.path(file.Name()))
		if err == nil {
			job, err = decodeRecord(text)
		}
		job.ID, keepsResult[id] = id, err != nil || job.Status == Succeeded
		switch {
		case errors.Is(err, errNewerFormat):
			return fmt.Errorf("%s: %w", s.path(file.Name()), err)
		case err != nil:
			s.config.Log.Error().Err(err).Str("file", s.path(file.Name())).Msg("cannot read the record of an async query, which is left out")
		case job.Status.HasEnded():
			s.show(job, nil)
			s.usedBytes.Add(job.Bytes)
		default:
			unfinished = append(unfinished, job)
		}
	}
	for _, file := range files {
		if id, isResult := strings.CutSuffix(file.Name(), resultSuffix); isResult && !keepsResult[id] || strings.HasSuffix(file.Name(), draftSuffix) {
			s.remove(file.Name())
		}
	}
	for _, job := range unfinished {
		if job.Status == Pending {
			s.finish(job, errNeverRan)
		} else {
			s.finish(job, errCrashed)
		}
	}
	return nil
}
