// Package process runs the servers of tests and benchmarks as child
// processes that keep their output and do not outlive their parent.
package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	// patience bounds every wait for a process to start or stop. It covers
	// recovery and a last checkpoint on a busy machine.
	patience     = 2 * time.Minute
	pollInterval = 5 * time.Millisecond
)

// Process is a started child process.
type Process struct {
	cmd     *exec.Cmd
	output  lockedBuffer
	done    chan struct{}
	waitErr error // set before done is closed
}

// Start starts cmd and collects its standard output and error.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.waitErr = cmd.Wait()
		close(p.done)
	}()
	return p, nil
}

// PID returns the process's ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns all that the process has printed.
func (p *Process) Output() string { return p.output.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Await polls until ready is true. If the process ends or takes too long, the
// error holds its output and the process is gone.
func (p *Process) Await(ready func() bool) error {
	deadline := time.Now().Add(patience)
	for !ready() {
		if p.Exited() {
			return p.describe(fmt.Errorf("ended before it was ready: %v", p.cmd.ProcessState))
		}
		if time.Now().After(deadline) {
			p.Kill()
			return p.describe(fmt.Errorf("not ready after %v", patience))
		}
		time.Sleep(pollInterval)
	}
	return nil
}

// Stop sends sig and waits. It fails unless the process exits with status 0.
func (p *Process) Stop(sig os.Signal) error {
	if err := p.cmd.Process.Signal(sig); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	select {
	case <-p.done:
		if p.waitErr != nil {
			return p.describe(p.waitErr)
		}
		return nil
	case <-time.After(patience):
		p.Kill()
		return p.describe(fmt.Errorf("still running %v after signal %q", patience, sig))
	}
}

// Kill ends the process as kill -9 does, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if the process has already ended
	<-p.done
}

// PeakRSS waits for the process to end, and returns the most bytes of memory
// that it ever held.
func (p *Process) PeakRSS() int64 {
	<-p.done
	return p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * maxrssUnit
}

func (p *Process) describe(err error) error {
	return fmt.Errorf("%s: %w\n%s", p.cmd.Path, err, p.Output())
}

// Run runs cmd to its end. The error holds the command and its output.
func Run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// WithLock calls do while it holds an exclusive lock on the file at path. The
// test binaries of different packages run at once and share what they build.
func WithLock(path string, do func() error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // releases the lock
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	return do()
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
