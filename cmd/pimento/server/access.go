package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"pimento/pgwire"
)

const (
	passwordVariable = "PIMENTO_PASSWORD"
	// socketMode lets in the server's own user and group.
	socketMode = 0o660
)

// accessOptions say who can connect, and how.
type accessOptions struct {
	passwordFile      string
	certFile, keyFile string
	socketDir         string
	server            pgwire.Config
}

func (o *accessOptions) declare(flags *pflag.FlagSet) {
	flags.StringVar(&o.passwordFile, "password-file", "", "`file` that holds the password of postgres, in place of $"+passwordVariable)
	flags.StringVar(&o.certFile, "tls-cert", "", "PEM `file` of the certificate chain, for all ports")
	flags.StringVar(&o.keyFile, "tls-key", "", "PEM `file` of its private key")
	flags.BoolVar(&o.server.RequireTLS, "tls-required", false, "refuse clients that use TCP without TLS")
	flags.StringVar(&o.socketDir, "socket-dir", "", "`directory` in which to open a Unix socket too")
	flags.IntVar(&o.server.MaxConnections, "max-connections", pgwire.DefaultMaxConnections, "`number` of sessions that may be open at once")
	flags.DurationVar(&o.server.StartupTimeout, "login-timeout", pgwire.DefaultStartupTimeout, "`time` that a client has to log in")
}

// password returns the password of postgres, or nothing.
func (o *accessOptions) password() (string, error) {
	password := os.Getenv(passwordVariable)
	if o.passwordFile == "" {
		return password, nil
	} else if password != "" {
		return "", fmt.Errorf("--password-file: %s is set too; give the password one way", passwordVariable)
	}
	text, err := os.ReadFile(o.passwordFile)
	if err != nil {
		return "", fmt.Errorf("--password-file: %w", err)
	}
	if password = strings.TrimRight(string(text), "\r\n"); password == "" {
		return "", fmt.Errorf("--password-file: %s is empty", o.passwordFile)
	}
	return password, nil
}

// serverConfig takes the spicepod's certificate, which may be nil, unless the flags name one.
func (o *accessOptions) serverConfig(declared *tls.Certificate) (pgwire.Config, error) {
	config := o.server
	config.Certificate = declared
	switch {
	case config.MaxConnections < 1:
		return config, errors.New("--max-connections: the number must be positive")
	case config.StartupTimeout <= 0:
		return config, errors.New("--login-timeout: the time must be positive")
	case o.certFile == "" && o.keyFile == "" && (declared != nil || !config.RequireTLS):
		return config, nil
	case o.certFile == "" || o.keyFile == "":
		return config, errors.New("--tls-cert and --tls-key are needed together, and --tls-required needs them")
	}
	certificate, err := tls.LoadX509KeyPair(o.certFile, o.keyFile)
	if err != nil {
		return config, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	config.Certificate = &certificate
	return config, nil
}

// apiTLS returns the TLS settings of HTTP and Flight SQL, or nil if there is no certificate.
func apiTLS(certificate *tls.Certificate) *tls.Config {
	if certificate == nil {
		return nil
	}
	return &tls.Config{Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS12}
}

// checkReach refuses an address that other machines can reach, unless postgres has a password.
func checkReach(address *net.TCPAddr, hasPassword bool) error {
	if hasPassword || address.IP.IsLoopback() {
		return nil
	}
	return fmt.Errorf("--pg: %s is not a loopback address, so postgres needs a password; set %s or give --password-file", address, passwordVariable)
}
