// Package kafka runs a real Kafka broker, and Debezium in Kafka Connect. It is apart from peers so that other tests need not link a client.
package kafka

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/tests/peers"
	"pimento/tests/process"
)

var (
	//go:embed pom.xml
	pom string
	//go:embed Peer.java
	program string
)

// The account of the SASL listeners, under every mechanism.
const User, Password = "reader", "s3cret-w0rd"

// Broker is a running one.
type Broker struct {
	// Each is the address of a listener. Linked is a plain one behind Link, and SSL demands a client's certificate.
	Plain, Linked, SASLPlain, SASLSSL, SSL string
	Link                                   *peers.Link
	// Certificate and Key are PEM files. They are the broker's, its authority's, and good for a client.
	Certificate, Key string
	// Client writes to the partition that a record names.
	Client *kgo.Client
	Admin  *kadm.Client

	dir, connect string
	process      *process.Process
}

const serverSettings = `process.roles=broker,controller
node.id=1
controller.quorum.voters=1@%[1]s
controller.listener.names=CONTROLLER
inter.broker.listener.name=PLAINTEXT
listeners=CONTROLLER://%[1]s,PLAINTEXT://%[2]s,SASL_PLAINTEXT://%[3]s,SASL_SSL://%[4]s,SSL://%[5]s,LINKED://%[6]s
advertised.listeners=PLAINTEXT://%[2]s,SASL_PLAINTEXT://%[3]s,SASL_SSL://%[4]s,SSL://%[5]s,LINKED://%[7]s
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,LINKED:PLAINTEXT
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
ssl.keystore.type=PEM
ssl.keystore.location=both.pem
ssl.truststore.type=PEM
ssl.truststore.location=certificate.pem
listener.name.ssl.ssl.client.auth=required
log.dirs=data
log.index.size.max.bytes=65536
log.cleaner.enable=false
num.network.threads=1
num.io.threads=2
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
`

const logins = `KafkaServer {
	org.apache.kafka.common.security.plain.PlainLoginModule required user_` + User + `="` + Password + `";
	org.apache.kafka.common.security.scram.ScramLoginModule required;
};`

// Start serves on free loopback ports until the test ends.
func Start(t testing.TB) *Broker { return start(t, false) }

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func write(dir, name, text string) error {
	return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
}

func start(t testing.TB, withConnect bool) *Broker {
	t.Helper()
	b := &Broker{dir: t.TempDir()}
	classpath := install(t)
	var controller, behindLink string
	var held []net.Listener // so that the ports differ
	for _, address := range []*string{&behindLink, &controller, &b.Plain, &b.SASLPlain, &b.SASLSSL, &b.SSL, &b.connect} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		held, *address = append(held, listener), listener.Addr().String()
	}
	b.Link = peers.StartLink(t, held[0].Addr().(*net.TCPAddr).Port)
	b.Linked = fmt.Sprint("127.0.0.1:", b.Link.Port)
	for _, listener := range held {
		check(t, listener.Close())
	}
	check(t, b.writeCertificate(), write(b.dir, "logins.conf", logins),
		write(b.dir, "server.properties", fmt.Sprintf(serverSettings, controller, b.Plain, b.SASLPlain, b.SASLSSL, b.SSL, behindLink, b.Linked)))
	if withConnect {
		check(t, write(b.dir, "connect.properties", fmt.Sprintf(connectSettings, b.Plain, b.connect)))
	}
	account := "=[name=" + User + ",password=" + Password + "]"
	cmd := exec.Command("java", "-Xmx600m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xshare:auto", "-XX:-UsePerfData", "-Djava.io.tmpdir="+b.dir,
		"-Djava.security.auth.login.config=logins.conf", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", classpath,
		"Peer", "SCRAM-SHA-256"+account, "SCRAM-SHA-512"+account)
	cmd.Dir = b.dir
	var err error
	b.process, err = process.Start(cmd)
	check(t, err)
	t.Cleanup(func() {
		if b.process.Kill(); t.Failed() {
			t.Logf("Kafka's output:\n%s", b.process.Output())
		}
	})
	check(t, b.process.Await(func() bool { return strings.Contains(b.process.Output(), "the broker is ready") }))
	b.Client = b.NewClient(t)
	b.Admin = kadm.NewClient(b.Client)
	return b
}

// NewClient returns one like Client, with more options.
func (b *Broker) NewClient(t testing.TB, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.Plain), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0),
		kgo.MetadataMinAge(50*time.Millisecond), kgo.DisableClientMetrics())...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

// install returns the class path of the program.
func install(t testing.TB) string {
	sources := t.TempDir()
	check(t, write(sources, "pom.xml", pom), write(sources, "Peer.java", program))
	jars := peers.Classpath(t, "kafka", filepath.Join(sources, "pom.xml"))
	stamp := fmt.Sprintf("%x", sha256.Sum256([]byte(pom+program)))
	classes, err := peers.Cached("kafka-classes", func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, stamp))
		return err == nil
	}, func(dir string) error {
		if err := process.Run(exec.Command("javac", "-proc:none", "-cp", jars, "-d", dir, filepath.Join(sources, "Peer.java"))); err != nil {
			return err
		}
		services := filepath.Join(dir, "META-INF", "services")
		return errors.Join(os.MkdirAll(services, 0o755), write(services, "org.apache.kafka.connect.storage.Converter", AvroConverter), write(dir, stamp, ""))
	})
	check(t, err)
	return classes + string(filepath.ListSeparator) + jars
}
