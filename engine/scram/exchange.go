package scram

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"pimento/sql/pgerror"
)

// The names of the mechanisms.
const (
	Mechanism      = "SCRAM-SHA-256"
	BoundMechanism = Mechanism + "-PLUS"
)

// ErrWrongPassword ends an exchange that was in order but for its proof.
var ErrWrongPassword = errors.New("the password does not match")

// Exchange is one login: a call of Challenge, then one of Verify.
type Exchange struct {
	Verifier Verifier
	// Binding is the CertificateHash of the connection, or nil.
	Binding []byte

	// channel and nonce are what the client must repeat, and transcript what both sides sign.
	channel, nonce, transcript string
}

// CertificateHash returns the data of tls-server-end-point, or nil if the certificate's signature defines none.
func CertificateHash(certificate *x509.Certificate) []byte {
	switch certificate.SignatureAlgorithm {
	case x509.MD5WithRSA, x509.SHA1WithRSA, x509.ECDSAWithSHA1, x509.SHA256WithRSA, x509.SHA256WithRSAPSS, x509.ECDSAWithSHA256:
		return new(sha256.Sum256(certificate.Raw))[:]
	case x509.SHA384WithRSA, x509.SHA384WithRSAPSS, x509.ECDSAWithSHA384:
		return new(sha512.Sum384(certificate.Raw))[:]
	case x509.SHA512WithRSA, x509.SHA512WithRSAPSS, x509.ECDSAWithSHA512:
		return new(sha512.Sum512(certificate.Raw))[:]
	}
	return nil
}

// Mechanisms returns what the client may choose from, best first.
func (e *Exchange) Mechanisms() []string {
	if e.Binding != nil {
		return []string{BoundMechanism, Mechanism}
	}
	return []string{Mechanism}
}

// Challenge answers the client's first message. The user name in it is ignored for that of the startup packet.
func (e *Exchange) Challenge(mechanism, message string) (string, error) {
	bound := mechanism == BoundMechanism && e.Binding != nil
	if !bound && mechanism != Mechanism {
		return "", pgerror.New(pgerror.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	fields := strings.Split(message, ",")
	if len(fields) < 4 {
		return "", malformed("The first message is incomplete.")
	}
	switch flag := fields[0]; {
	case bound && flag != "p=tls-server-end-point", !bound && flag != "n" && flag != "y":
		return "", malformed("The channel binding flag does not suit the mechanism.")
	case flag == "y" && e.Binding != nil: // something on the way has removed the offer
		return "", pgerror.New(pgerror.InvalidAuthorizationSpecification, "SCRAM channel binding negotiation error").
			WithDetail("The client believes that the server offers no channel binding, but it does.")
	case fields[1] != "":
		return "", pgerror.Unsupported("a SCRAM authorization identity")
	case strings.HasPrefix(fields[2], "m="):
		return "", pgerror.Unsupported("a mandatory SCRAM extension")
	}
	nonce, hasNonce := strings.CutPrefix(fields[3], "r=")
	if !strings.HasPrefix(fields[2], "n=") || !hasNonce || nonce == "" || strings.ContainsFunc(nonce, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", malformed("The first message needs a user name and a printable nonce.")
	}
	channel := []byte(fields[0] + ",,")
	if bound {
		channel = append(channel, e.Binding...)
	}
	e.channel, e.nonce = encode(channel), nonce+rand.Text()
	challenge := fmt.Sprintf("r=%s,s=%s,i=%d", e.nonce, encode(e.Verifier.salt), e.Verifier.iterations)
	e.transcript = strings.Join(fields[2:], ",") + "," + challenge + ","
	return challenge, nil
}

// Verify checks the client's last message, and returns the proof that the server knows the verifier.
func (e *Exchange) Verify(message string) (string, error) {
	signed, encoded, _ := strings.Cut(message, ",p=")
	proof, err := base64.StdEncoding.DecodeString(encoded)
	switch fields := strings.Split(signed, ","); {
	case err != nil || len(proof) != sha256.Size || len(fields) < 2:
		return "", malformed("The last message needs a channel binding, a nonce and a proof.")
	case fields[0] != "c="+e.channel:
		return "", pgerror.New(pgerror.InvalidAuthorizationSpecification, "SCRAM channel binding check failed")
	case fields[1] != "r="+e.nonce:
		return "", malformed("The nonce does not match.")
	}
	transcript := e.transcript + signed
	subtle.XORBytes(proof, proof, sign(e.Verifier.storedKey, transcript))
	if storedKey := sha256.Sum256(proof); !hmac.Equal(storedKey[:], e.Verifier.storedKey) {
		return "", ErrWrongPassword
	}
	return "v=" + encode(sign(e.Verifier.serverKey, transcript)), nil
}

func malformed(detail string) error {
	return pgerror.New(pgerror.ProtocolViolation, "malformed SCRAM message").WithDetail("%s", detail)
}
