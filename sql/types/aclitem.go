package types

import (
	"encoding/binary"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// ACLItem is aclitem. Its bytes are those of Grant.Append.
var ACLItem = register(Type{OID: 1033, ArrayOID: 1034, Name: "aclitem", SQLName: "aclitem", Size: 16,
	Category: CategoryUser, Kind: vector.Bytes, Codec: Codec{ParseText: parseACLItem, AppendText: appendACLItem,
		// It has no binary form, so a client that asks for one gets the text.
		ParseBinary: parseACLItem, AppendBinary: appendACLItem}})

// privilegeLetters is in the order of the bits.
const privilegeLetters = "arwdDxtXUCTcsA"

// bootstrapRole is the grantor of an item that names none.
const bootstrapRole = 10

// Grant is a value of aclitem. The grantee 0 is PUBLIC.
type Grant struct {
	Grantee, Grantor      uint32
	Privileges, Grantable uint16
}

// Append adds the value's bytes to dst.
func (g Grant) Append(dst []byte) []byte {
	order := binary.BigEndian
	return order.AppendUint16(order.AppendUint16(order.AppendUint32(order.AppendUint32(dst, g.Grantee), g.Grantor), g.Privileges), g.Grantable)
}

// GrantOf is the inverse of Append.
func GrantOf(data []byte) Grant {
	order := binary.BigEndian
	return Grant{order.Uint32(data), order.Uint32(data[4:]), order.Uint16(data[8:]), order.Uint16(data[10:])}
}

func appendACLItem(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	g := GrantOf(v.Bytes(row))
	if g.Grantee != 0 {
		dst = appendACLName(env, dst, g.Grantee)
	}
	dst = append(dst, '=')
	for bit := range len(privilegeLetters) {
		if g.Privileges>>bit&1 != 0 {
			dst = append(dst, privilegeLetters[bit])
		}
		if g.Grantable>>bit&1 != 0 {
			dst = append(dst, '*')
		}
	}
	return appendACLName(env, append(dst, '/'), g.Grantor)
}

func isACLNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func appendACLName(env *Env, dst []byte, role uint32) []byte {
	var name string
	if env.Session != nil {
		name = env.Session.ObjectName(Roles, role)
	}
	if name == "" {
		return strconv.AppendUint(dst, uint64(role), 10)
	}
	// SQL also quotes capitals and keywords, which need no quotes here.
	if bare := strings.Trim(name, `"`); len(name)-len(bare) == 2 && !strings.ContainsFunc(bare, func(r rune) bool { return r > 0x7f || !isACLNameByte(byte(r)) }) {
		name = bare
	}
	return append(dst, name...)
}

// cutACLName reads a name, parts of which may be quoted, and the spaces around it.
func cutACLName(text []byte) (name string, rest []byte) {
	var read []byte
	text = trimSpace(text)
	for quoted := false; len(text) > 0 && (quoted || text[0] == '"' || text[0] > 0x7f || isACLNameByte(text[0])); text = text[1:] {
		switch {
		case text[0] != '"':
			read = append(read, text[0])
		case quoted && len(text) > 1 && text[1] == '"':
			read, text = append(read, '"'), text[1:]
		default:
			quoted = !quoted
		}
	}
	return string(read), trimSpace(text)
}

func parseACLItem(env *Env, text []byte, _ int32, out *vector.Vector) (err error) {
	invalid := func(format string, args ...any) error {
		return pgerror.New(pgerror.InvalidTextRepresentation, format, args...)
	}
	if env.Session == nil {
		return pgerror.Unsupported("reading an aclitem outside a session")
	}
	roleOf := func(name string) (uint32, error) {
		return env.Session.ObjectID(Roles, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
	}
	grantee, text := cutACLName(text)
	if len(text) == 0 || text[0] != '=' {
		if grantee != "group" && grantee != "user" {
			return invalid(`unrecognized key word: "%s"`, grantee)
		} else if grantee, text = cutACLName(text); grantee == "" {
			return invalid("missing name")
		} else if len(text) == 0 || text[0] != '=' {
			return invalid(`missing "=" sign`)
		}
	}
	g, last := Grant{Grantor: bootstrapRole}, uint16(0)
	for text = text[1:]; len(text) > 0 && (text[0] == '*' || text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z'); text = text[1:] {
		if bit := strings.IndexByte(privilegeLetters, text[0]); bit >= 0 {
			last = 1 << bit
			g.Privileges |= last
		} else if text[0] == '*' {
			g.Grantable |= last
		} else {
			return invalid(`invalid mode character: must be one of "%s"`, privilegeLetters)
		}
	}
	if grantee != "" {
		if g.Grantee, err = roleOf(grantee); err != nil {
			return err
		}
	}
	if len(text) == 0 || text[0] != '/' {
		env.Session.Notify(pgerror.Warning(pgerror.InvalidGrantor, "defaulting grantor to user ID %d", bootstrapRole))
	} else if grantor, rest := cutACLName(text[1:]); grantor == "" {
		return invalid(`a name must follow the "/" sign`)
	} else if g.Grantor, err = roleOf(grantor); err != nil {
		return err
	} else {
		text = rest
	}
	if len(trimSpace(text)) > 0 {
		return invalid("extra garbage at the end of the ACL specification")
	}
	out.PushBytes(g.Append(nil))
	return nil
}
