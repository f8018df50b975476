package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/cluster/trino"
)

const schedulerRole, executorRole = "scheduler", "executor"

const defaultNodePort = "50052"

type clusterOptions struct {
	role, scheduler, bind, advertise string
	authority, certificate, key      string
	isInsecure                       bool
}

func (o *clusterOptions) declare(flags *pflag.FlagSet) {
	flags.StringVar(&o.role, "role", "", "`part` in a cluster: scheduler or executor (default a server on its own)")
	flags.StringVar(&o.scheduler, "scheduler-address", "", "`address` of the scheduler's node port; it makes this an executor")
	flags.StringVar(&o.bind, "node-bind-address", "0.0.0.0:"+defaultNodePort, "`address` for the cluster's other nodes; port 0 picks a free one")
	flags.StringVar(&o.advertise, "node-advertise-address", "", "`host`[:port] at which the scheduler reaches this executor")
	flags.StringVar(&o.authority, "node-mtls-ca-certificate-file", "", "PEM `file` of the authority that signs the nodes' certificates")
	flags.StringVar(&o.certificate, "node-mtls-certificate-file", "", "PEM `file` of this node's certificate")
	flags.StringVar(&o.key, "node-mtls-key-file", "", "PEM `file` of that certificate's key")
	flags.BoolVar(&o.isInsecure, "allow-insecure-connections", false, "let nodes talk without TLS, and anyone who reaches their ports act as one")
}

// check settles the role.
func (o *clusterOptions) check(flags *pflag.FlagSet) error {
	if o.role == "" && o.scheduler != "" {
		o.role = executorRole
	}
	switch o.role {
	case "":
		for _, name := range []string{"node-bind-address", "node-advertise-address", "node-mtls-ca-certificate-file", "node-mtls-certificate-file", "node-mtls-key-file"} {
			if flags.Changed(name) {
				return fmt.Errorf("--%s is for a cluster's nodes; give --role too", name)
			}
		}
	case schedulerRole:
		if o.scheduler != "" {
			return errors.New("--scheduler-address is for executors, and a cluster has one scheduler")
		}
	case executorRole:
		if o.scheduler == "" {
			return errors.New("--role executor needs --scheduler-address")
		} else if o.advertise == "" {
			return errors.New("an executor needs --node-advertise-address, at which the scheduler reaches it")
		}
	default:
		return fmt.Errorf("--role: %q is not scheduler or executor", o.role)
	}
	return nil
}

// tlsConfig serves both ends of a connection. It is nil if they are insecure.
func (o *clusterOptions) tlsConfig() (*tls.Config, error) {
	if o.authority+o.certificate+o.key == "" && o.isInsecure {
		return nil, nil
	} else if o.authority == "" || o.certificate == "" || o.key == "" {
		return nil, errors.New("a cluster's node needs all of --node-mtls-ca-certificate-file, --node-mtls-certificate-file and --node-mtls-key-file, " +
			"or none of them and --allow-insecure-connections")
	}
	pair, err := tls.LoadX509KeyPair(o.certificate, o.key)
	if err != nil {
		return nil, fmt.Errorf("--node-mtls-certificate-file and --node-mtls-key-file: %w", err)
	}
	text, err := os.ReadFile(o.authority)
	authorities := x509.NewCertPool()
	if err != nil {
		return nil, fmt.Errorf("--node-mtls-ca-certificate-file: %w", err)
	} else if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("--node-mtls-ca-certificate-file: %s has no certificate in PEM", o.authority)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: authorities, ClientCAs: authorities, ClientAuth: tls.RequireAndVerifyClientCert, MinVersion: tls.VersionTLS13}, nil
}

// node is a server's end of its cluster.
type node struct {
	listener net.Listener
	tls      *tls.Config
}

func (o *clusterOptions) listen() (n node, err error) {
	if n.tls, err = o.tlsConfig(); err == nil {
		n.listener, err = listen("--node-bind-address", o.bind)
	}
	return n, err
}

// nodeAddress takes a host, with or without a scheme and a port.
func nodeAddress(flag, text, defaultPort string) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(text, "https://"), "http://"), "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), defaultPort
	}
	ip := net.ParseIP(host)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" || ip.IsUnspecified() || ip == nil && strings.ContainsAny(host, "/@?#: ") {
		return "", fmt.Errorf("%s: %q is not a HOST or HOST:PORT that another node can reach", flag, text)
	}
	return net.JoinHostPort(host, port), nil
}

// schedule makes an engine the scheduler, until stop is called.
func (n node) schedule(db *engine.Engine, settings spicepod.Scheduler, log zerolog.Logger) (stop func()) {
	if settings.State.String() == "" {
		log.Warn().Msg("without runtime.scheduler.state_location, executors must find the data directory at the scheduler's path")
	}
	ctx, cancel := context.WithCancel(context.Background())
	scheduler, ended := db.Schedule(settings, n.tls), make(chan struct{})
	if settings.Trino != nil {
		scheduler.UseTrino(trino.New(settings.Trino))
	}
	go func() {
		defer close(ended)
		if err := scheduler.Serve(ctx, n.listener); err != nil {
			log.Error().Err(err).Msg("the scheduler no longer hears from executors")
		}
	}()
	return func() {
		cancel()
		<-ended
	}
}
