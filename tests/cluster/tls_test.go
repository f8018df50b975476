package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimento/tests/server"
)

// tlsFlags makes an authority, and a certificate from it.
func tlsFlags(t *testing.T) []string {
	authorityKey, key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	from, to := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, NotBefore: from, NotAfter: to, IsCA: true, BasicConstraintsValid: true}
	node := &x509.Certificate{Subject: pkix.Name{CommonName: "node"}, NotBefore: from, NotAfter: to, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "node.pem")
		must(0, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return []string{"--node-mtls-ca-certificate-file", write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey))),
		"--node-mtls-certificate-file", write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, node, authority, key.Public(), authorityKey))),
		"--node-mtls-key-file", write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))}
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 2, tlsFlags(t)...)
	stranger := must(c.AddExecutor(tlsFlags(t)[2:]...))
	must(0, stranger.Await(func() bool { return strings.Contains(stranger.Output(), "could not reach the scheduler") }))
	db := connect(t, c.Scheduler)
	db.expect(counters+"; "+increment+"; "+counted, "60000|1|1")
	db.expect("SELECT count(*) FROM pimento_executors", "2")
	expectNoFallback(t, c)
}

func TestFlagsThatCannotWork(t *testing.T) {
	t.Parallel()
	const local = " --node-bind-address 127.0.0.1:0"
	for flags, want := range map[string]string{
		"--role worker":                         "is not scheduler or executor",
		"--role scheduler" + local:              "--allow-insecure-connections",
		"--role executor":                       "needs --scheduler-address",
		local:                                   "give --role too",
		"--scheduler-address 127.0.0.1" + local: "needs --node-advertise-address",
		"--scheduler-address 127.0.0.1 --node-advertise-address 0.0.0.0 " + server.Insecure + local: "that another node can reach",
	} {
		if s, err := server.Launch(t.TempDir(), strings.Fields(flags)...); err == nil {
			s.Kill()
			t.Errorf("%s is accepted", flags)
		} else if !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", flags, err)
		}
	}
}
