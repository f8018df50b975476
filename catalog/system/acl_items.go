package system

import (
	"strings"

	"pimento/catalog"
)

// aclItems returns an ACL as a value for an aclitem[] column. The default ACL is NULL.
func (c *Context) aclItems(acl catalog.ACL) any {
	if acl == nil {
		return nil
	}
	return mapList(acl, func(item catalog.ACLItem) string {
		var letters []byte
		for bit, letter := range []byte("arwdDxtXUCTcsA") {
			if item.Privileges>>bit&1 != 0 {
				letters = append(letters, letter)
			}
			if item.Grantable>>bit&1 != 0 {
				letters = append(letters, '*')
			}
		}
		return c.aclName(item.Grantee) + "=" + string(letters) + "/" + c.aclName(item.Grantor)
	})
}

func (c *Context) aclName(role catalog.OID) string {
	if role == catalog.Public {
		return ""
	}
	name := c.roleName(role)
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}
