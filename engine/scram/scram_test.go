package scram

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"pimento/sql/pgerror"
)

func salt(t testing.TB) []byte {
	decoded, err := base64.StdEncoding.DecodeString("W22ZaJ0SNY7soEsUEjb6gQ==")
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// The exchange is the example of RFC 7677.
func TestKnownExchange(t *testing.T) {
	const nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0"
	const last = "c=biws,r=" + nonce + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ="
	start := func(v Verifier) *Exchange {
		return &Exchange{Verifier: v, channel: "biws", nonce: nonce,
			transcript: "n=user,r=rOprNGfwEbeRWgbNEkqO,r=" + nonce + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096,"}
	}
	stored, ok := ParseVerifier(derive("pencil", salt(t), iterations).String())
	if proof, err := start(stored).Verify(last); !ok || proof != "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=" {
		t.Errorf("got %q, %v", proof, err)
	}
	for _, wrong := range []Verifier{derive("pen", salt(t), iterations), Mock([]byte("secret"), "user")} {
		if _, err := start(wrong).Verify(last); !errors.Is(err, ErrWrongPassword) {
			t.Errorf("got %v", err)
		}
	}
	for _, changed := range []string{strings.Replace(last, "biws", "eSws", 1), strings.Replace(last, "k0", "k1", 1), last + ",x=1"} {
		if _, err := start(stored).Verify(changed); err == nil {
			t.Errorf("%s is accepted", changed)
		}
	}
}

func TestPasswordsAreNormalized(t *testing.T) {
	for given, same := range map[string]string{"I\u00adX": "IX", "\u2168": "IX", "a\u00a0b": "a b"} {
		if derive(given, salt(t), 1).String() != derive(same, salt(t), 1).String() {
			t.Errorf("%q differs from %q", given, same)
		}
	}
}

func TestChannelBindingIsNegotiated(t *testing.T) {
	for _, c := range []struct {
		mechanism, flag string
		binding         []byte
		want            pgerror.Code
	}{
		{Mechanism, "y", []byte{1}, pgerror.InvalidAuthorizationSpecification},
		{Mechanism, "p=tls-server-end-point", []byte{1}, pgerror.ProtocolViolation},
		{BoundMechanism, "n", []byte{1}, pgerror.ProtocolViolation},
		{BoundMechanism, "p=tls-unique", []byte{1}, pgerror.ProtocolViolation},
		{BoundMechanism, "p=tls-server-end-point", nil, pgerror.ProtocolViolation},
	} {
		if _, err := (&Exchange{Binding: c.binding}).Challenge(c.mechanism, c.flag+",,n=,r=abc"); !pgerror.Is(err, c.want) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func FuzzExchange(f *testing.F) {
	f.Add("n,,n=,r=abc", "c=biws,r=abc,p=AAAA", NewVerifier("a").String())
	f.Fuzz(func(t *testing.T, first, last, stored string) {
		if v, ok := ParseVerifier(stored); ok {
			if _, ok := ParseVerifier(v.String()); !ok {
				t.Errorf("%q does not survive", stored)
			}
		}
		e := Exchange{Verifier: Mock(nil, "user")}
		if _, err := e.Challenge(Mechanism, first); err == nil {
			if _, err := e.Verify(last); err == nil {
				t.Error("a mock verifier was matched")
			}
		}
	})
}
