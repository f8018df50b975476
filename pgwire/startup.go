package pgwire

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgproto3/v2"

	"pimento/engine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// The codes that stand in a startup packet for a protocol version.
const (
	cancelRequestCode = 1234<<16 | 5678
	sslRequestCode    = 1234<<16 | 5679
	gssRequestCode    = 1234<<16 | 5680
)

// startup leaves c.session nil if the client came only to cancel.
func (c *connection) startup() error {
	timeout := time.AfterFunc(c.server.config.StartupTimeout, func() {
		c.stop(fatal(pgerror.QueryCanceled, "canceling authentication due to timeout"))
	})
	defer timeout.Stop()
	var answered []uint32
	for {
		packet, err := c.in.startupPacket()
		if err != nil {
			return err
		}
		switch code, body := binary.BigEndian.Uint32(packet), packet[4:]; {
		case code == cancelRequestCode:
			if len(body) > 4 {
				c.server.cancel(int32(binary.BigEndian.Uint32(body)), body[4:])
			}
			return nil
		case code == sslRequestCode && c.offersTLS() && !slices.Contains(answered, code):
			answered = append(answered, sslRequestCode, gssRequestCode)
			if err := c.startTLS(); err != nil {
				return err
			}
		case (code == sslRequestCode || code == gssRequestCode) && !slices.Contains(answered, code):
			answered = append(answered, code)
			if _, err := c.socket.Write([]byte{'N'}); err != nil {
				return errConnectionLost()
			}
		case code>>16 == pgproto3.ProtocolVersionNumber>>16:
			return c.logIn(code, body)
		default:
			return fatal(pgerror.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0",
				code>>16, code&0xffff)
		}
	}
}

func (c *connection) logIn(version uint32, parameters []byte) error {
	login, extensions, err := parseLogin(string(parameters))
	if err != nil {
		return err
	}
	if version != pgproto3.ProtocolVersionNumber || len(extensions) > 0 {
		if err := c.negotiateVersion(extensions); err != nil {
			return err
		}
	}
	credential, err := c.authenticate(login.User)
	if err != nil {
		return err
	}
	if err := c.server.admit(c, credential.Reserved); err != nil {
		return err
	}
	c.out.send(&pgproto3.AuthenticationOk{})
	if login.Link = c.link(); c.encrypted != nil {
		login.Link.TLS = new(c.encrypted.ConnectionState())
	}
	session, err := c.server.engine.Connect(login, c)
	if err != nil {
		return err
	}
	c.session = session
	_, _ = rand.Read(c.secret[:]) // never fails
	c.server.allowCancel(c)
	c.sendChangedParameters()
	c.out.send(&pgproto3.BackendKeyData{ProcessID: uint32(session.ProcessID()), SecretKey: binary.BigEndian.Uint32(c.secret[:])})
	return c.ready()
}

// negotiateVersion sends NegotiateProtocolVersion, which pgproto3 lacks.
func (c *connection) negotiateVersion(unknown []string) error {
	return c.out.sendEach('v', 1, func(dst []byte, _ int) []byte {
		dst = binary.BigEndian.AppendUint32(dst, pgproto3.ProtocolVersionNumber)
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(unknown)))
		for _, name := range unknown {
			dst = append(append(dst, name...), 0)
		}
		return dst
	})
}

// parseLogin also returns the protocol extensions that were asked for. It does
// not use pgproto3, which loses the parameters' order.
func parseLogin(parameters string) (login engine.Login, extensions []string, err error) {
	// Names and values each end in a zero byte, and an empty name ends the list.
	items := strings.Split(parameters, "\x00")
	if n := len(items); n%2 != 0 || items[n-2] != "" || items[n-1] != "" {
		return login, nil, pgerror.New(pgerror.ProtocolViolation, "invalid startup packet layout: expected terminator as last byte")
	}
	if err := parse.CheckEncoding(strings.Join(items, " ")); err != nil {
		return login, nil, err
	}
	var options string
	for pair := range slices.Chunk(items[:len(items)-2], 2) {
		switch name, value := pair[0], pair[1]; {
		case name == "user":
			login.User = value
		case name == "database":
			login.Database = value
		case name == "options":
			options = value
		case name == "replication":
			if !slices.Contains([]string{"false", "off", "no", "0"}, strings.ToLower(value)) {
				return login, nil, pgerror.Unsupported("the replication protocol")
			}
		case strings.HasPrefix(name, "_pq_."):
			extensions = append(extensions, name)
		default:
			login.Settings = append(login.Settings, [2]string{name, value})
		}
	}
	if login.User == "" {
		return login, nil, pgerror.New(pgerror.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	login.Database = cmp.Or(login.Database, login.User)
	// Settings given by name win over those in options.
	settings, err := parseOptions(options)
	login.Settings = append(settings, login.Settings...)
	return login, extensions, err
}

// parseOptions reads "-c name=value" and "--name=value" switches.
func parseOptions(options string) (settings [][2]string, err error) {
	for words := splitOptions(options); len(words) > 0; words = words[1:] {
		var setting string
		switch word := words[0]; {
		case word == "-c" && len(words) > 1:
			words = words[1:]
			setting = words[0]
		case len(word) > 2 && (word[:2] == "-c" || word[:2] == "--"):
			setting = word[2:]
		default:
			return nil, pgerror.New(pgerror.SyntaxError, "invalid command-line argument for server process: %s", word).
				WithHint(`Write each option as "-c name=value".`)
		}
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, pgerror.New(pgerror.SyntaxError, "-c %s requires a value", name)
		}
		settings = append(settings, [2]string{strings.ReplaceAll(name, "-", "_"), value})
	}
	return settings, nil
}

// splitOptions splits at white space that no backslash escapes.
func splitOptions(options string) (words []string) {
	var word []byte
	escaped := false
	for _, c := range []byte(options) {
		switch {
		case escaped || c != '\\' && strings.IndexByte(" \t\n\v\f\r", c) < 0:
			word, escaped = append(word, c), false
		case c == '\\':
			escaped = true
		case len(word) > 0:
			words, word = append(words, string(word)), word[:0]
		}
	}
	if len(word) > 0 {
		words = append(words, string(word))
	}
	return words
}
