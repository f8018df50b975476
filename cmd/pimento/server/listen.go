package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

func listen(flag, address string) (net.Listener, error) {
	return listenIf(flag, address, func(*net.TCPAddr) error { return nil })
}

// listenIf is listen for an address that allow may refuse.
func listenIf(flag, address string, allow func(*net.TCPAddr) error) (net.Listener, error) {
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return nil, fmt.Errorf("%s: %q does not have the form HOST:PORT", flag, address)
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if err := allow(resolved); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", resolved)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("%s: %w; stop the program that has it, or choose another address with %s", address, syscall.EADDRINUSE, flag)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return listener, nil
}

// listenUnix opens the socket that clients look for in dir, in place of one that a killed server has left.
func listenUnix(dir string, port int) (net.Listener, error) {
	path := filepath.Join(dir, fmt.Sprintf(".s.PGSQL.%d", port))
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if live, err := net.Dial("unix", path); err == nil {
			_ = live.Close()
			return nil, fmt.Errorf("--socket-dir: %s is in use by another program", path)
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // if it stays, Listen says so
		}
	}
	// The socket is never open to others, even for a moment. Nothing else creates files yet.
	defer syscall.Umask(syscall.Umask(0o777 &^ socketMode))
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, fmt.Errorf("--socket-dir: %w", err)
	}
	return listener, nil
}
