package kafka

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// retryTime is how long the client repeats a request. After that the dataset shows the failure, and the stream is opened again.
const retryTime = 3 * time.Second

// cluster is how brokers are reached.
type cluster struct {
	servers  []string
	protocol string
	login    sasl.Mechanism
	// These are PEM files, or empty. They are read for each client, so they can be renewed.
	authorities, certificate, key string
}

func readCluster(params *spicepod.ParamReader) *cluster {
	params.Ambient("kafka_bootstrap_servers", "kafka_security_protocol", "kafka_sasl_mechanism", "kafka_sasl_username",
		"kafka_ssl_ca_location", "kafka_ssl_certificate_location", "kafka_ssl_key_location")
	c := &cluster{protocol: anyCase(params, "kafka_security_protocol", "sasl_ssl", "sasl_plaintext", "ssl", "plaintext"),
		authorities: params.Path("kafka_ssl_ca_location"), certificate: params.Path("kafka_ssl_certificate_location"), key: params.Path("kafka_ssl_key_location")}
	for _, server := range strings.Fields(strings.ReplaceAll(params.Text("kafka_bootstrap_servers", ""), ",", " ")) {
		if _, address, hasListener := strings.Cut(server, "://"); hasListener {
			server = address
		}
		c.servers = append(c.servers, server)
	}
	if c.servers == nil {
		params.Fail("kafka_bootstrap_servers", "give the brokers as host:port here, or in the environment as KAFKA_BOOTSTRAP_SERVERS")
	} else if (c.certificate == "") != (c.key == "") {
		params.Fail("kafka_ssl_key_location", "it goes together with kafka_ssl_certificate_location")
	}
	mechanism := anyCase(params, "kafka_sasl_mechanism", "SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN")
	user, password := params.Text("kafka_sasl_username", ""), params.Secret("kafka_sasl_password")
	switch {
	case !strings.HasPrefix(c.protocol, "sasl_"):
	case user == "" || password == "":
		params.Fail("kafka_security_protocol", "%s needs kafka_sasl_username and kafka_sasl_password; without SASL, choose ssl or plaintext", c.protocol)
	case mechanism == "PLAIN":
		c.login = plain.Auth{User: user, Pass: password}.AsMechanism()
	case mechanism == "SCRAM-SHA-256":
		c.login = scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	default:
		c.login = scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	}
	return c
}

// anyCase is OneOf for words that Kafka's clients take in either case.
func anyCase(params *spicepod.ParamReader, key string, choices ...string) string {
	text := params.Text(key, choices[0])
	i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	if i < 0 {
		params.Fail(key, "%q is not one of %s", text, strings.Join(choices, ", "))
		return "plaintext" // which needs no other key
	}
	return choices[i]
}

// connect does no I/O but for reading certificates.
func (c *cluster) connect(options ...kgo.Opt) (*kgo.Client, error) {
	options = append(options, kgo.SeedBrokers(c.servers...), kgo.ClientID("pimento"), kgo.DisableClientMetrics(),
		kgo.RetryTimeout(retryTime), kgo.MetadataMinAge(lookInterval/4))
	if c.login != nil {
		options = append(options, kgo.SASL(c.login))
	}
	if strings.HasSuffix(c.protocol, "ssl") {
		config, err := c.tlsConfig()
		if err != nil {
			return nil, pgerror.New(pgerror.ConfigFileError, "cannot read the files of kafka_ssl_*_location: %v", err)
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, pgerror.New(pgerror.ConfigFileError, "kafka_bootstrap_servers: %v", err)
	}
	return client, nil
}

func (c *cluster) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.authorities != "" {
		text, err := os.ReadFile(c.authorities)
		if config.RootCAs = x509.NewCertPool(); err != nil {
			return nil, err
		} else if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, errors.New(c.authorities + " has no certificate in PEM")
		}
	}
	if c.certificate == "" {
		return config, nil
	}
	pair, err := tls.LoadX509KeyPair(c.certificate, c.key)
	config.Certificates = []tls.Certificate{pair}
	return config, err
}

// explain gives an error of the client's its SQLSTATE and its fix.
func (t *topic) explain(err error) error {
	is := func(others ...error) bool {
		return slices.ContainsFunc(others, func(other error) bool { return errors.Is(err, other) })
	}
	servers := strings.Join(t.servers, ",")
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	dialing, _ := errors.AsType[*net.OpError](err)
	failure := pgerror.New(pgerror.ConnectionFailure, "could not read from Kafka at %s: %v", servers, err)
	switch {
	case err == nil || is(context.Canceled):
		return err
	case is(kerr.UnknownTopicOrPartition, kerr.UnknownTopicID):
		return pgerror.New(pgerror.UndefinedTable, `Kafka at %s has no topic "%s"`, servers, t.name)
	case is(kerr.TopicAuthorizationFailed):
		return pgerror.New(pgerror.InsufficientPrivilege, `Kafka denies access to the topic "%s"`, t.name).WithHint("Allow the user to Read and Describe it.")
	case is(kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState):
		return pgerror.New(pgerror.InvalidAuthorizationSpecification, "Kafka at %s has refused the login: %v", servers, err).
			WithHint("Check kafka_sasl_username, kafka_sasl_password, kafka_sasl_mechanism and kafka_security_protocol.")
	case isUntrusted:
		return failure.WithHint("Give the authority that signed the broker's certificate in kafka_ssl_ca_location, and use a host name that the certificate has.")
	case dialing != nil && dialing.Op == "dial":
		return failure.WithHint("Check kafka_bootstrap_servers, and the broker's advertised.listeners.")
	}
	return failure.WithHint("If it lasts, check that the broker's listener has the kafka_security_protocol %s.", t.protocol)
}
