package peers

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

//go:embed duckdb_shell.py
var duckDBShell string

// DuckDBMode is how a database is opened. Many processes may read one at once.
type DuckDBMode string

// The modes of [OpenDuckDB].
const (
	ReadOnly  DuckDBMode = "read"
	ReadWrite DuckDBMode = "write"
)

// DuckDB is a DuckDB database, open in a process of its own, with the TPC-H
// and TPC-DS extensions loaded.
type DuckDB struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

// Answer is a query's rows as text, and the time that the query took.
type Answer struct {
	Rows    [][]string
	Elapsed time.Duration
}

// OpenDuckDB opens the database file at path.
func OpenDuckDB(path string, mode DuckDBMode) (*DuckDB, error) {
	python, err := FindPython()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(python, "-I", "-c", duckDBShell, path, string(mode))
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &DuckDB{cmd: cmd, requests: requests, answers: json.NewDecoder(answers)}, nil
}

// Query runs sql. DuckDB's process takes the time, so the pipe is not in it.
func (d *DuckDB) Query(sql string) (Answer, error) {
	var reply struct {
		Answer
		Error string
	}
	if err := errors.Join(json.NewEncoder(d.requests).Encode(sql), d.answers.Decode(&reply)); err != nil {
		return Answer{}, fmt.Errorf("lost DuckDB's process: %w", err)
	}
	if reply.Error != "" {
		return Answer{}, fmt.Errorf("DuckDB: %s", reply.Error)
	}
	return reply.Answer, nil
}

// Close closes the database and waits for its process to end.
func (d *DuckDB) Close() error { return errors.Join(d.requests.Close(), d.cmd.Wait()) }
