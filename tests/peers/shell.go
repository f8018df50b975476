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

//go:embed shell.py
var shellProgram string

// DuckDBMode is how a database is opened. Many processes may read one at once.
type DuckDBMode string

// The modes of [OpenDuckDB].
const (
	ReadOnly  DuckDBMode = "read"
	ReadWrite DuckDBMode = "write"
)

// Shell is an engine in a process of its own.
type Shell struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

// Answer is a query's rows as text, and the time that the query took.
type Answer struct {
	Rows    [][]string
	Elapsed time.Duration
}

// OpenDuckDB opens the database file at path, with the TPC-H and TPC-DS extensions loaded.
func OpenDuckDB(path string, mode DuckDBMode) (*Shell, error) { return openShell(path, string(mode)) }

// OpenDataFusion has a table for each Parquet file in a directory.
func OpenDataFusion(dir string) (*Shell, error) { return openShell(dir, "datafusion") }

func openShell(path, mode string) (*Shell, error) {
	python, err := FindPython()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(python, "-I", "-c", shellProgram, path, mode)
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
	return &Shell{cmd: cmd, requests: requests, answers: json.NewDecoder(answers)}, nil
}

// Query runs sql. The engine's process takes the time, so the pipe is not in it.
func (d *Shell) Query(sql string) (Answer, error) {
	var reply struct {
		Answer
		Error string
	}
	if err := errors.Join(json.NewEncoder(d.requests).Encode(sql), d.answers.Decode(&reply)); err != nil {
		return Answer{}, fmt.Errorf("lost the engine's process: %w", err)
	}
	if reply.Error != "" {
		return Answer{}, errors.New(reply.Error)
	}
	return reply.Answer, nil
}

// Close closes the database and waits for its process to end.
func (d *Shell) Close() error { return errors.Join(d.requests.Close(), d.cmd.Wait()) }
