package system

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func grantOf(item catalog.ACLItem) types.Grant {
	return types.Grant{Grantee: uint32(item.Grantee), Grantor: uint32(item.Grantor), Privileges: uint16(item.Privileges), Grantable: uint16(item.Grantable)}
}

// aclItems returns an ACL as an aclitem[], which is NULL for the default.
func aclItems(acl catalog.ACL) any {
	if acl == nil {
		return nil
	}
	return vector.StringValue(string(aclArray(acl)))
}

func aclArray(acl catalog.ACL) []byte {
	items := vector.New(vector.Bytes)
	for _, item := range acl {
		items.PushBytes(grantOf(item).Append(nil))
	}
	return types.AppendList(nil, items, 0, len(acl))
}

func grantsIn(array []byte) (grants []types.Grant, _ error) {
	var a types.ArrayValue
	a.Decode(types.ACLItem.Array, array)
	if len(a.Dims) > 1 {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "ACL arrays must be one-dimensional")
	}
	for i := range a.Elements.Len() {
		if a.Elements.IsNull(i) {
			return nil, pgerror.New(pgerror.NullValueNotAllowed, "ACL arrays must not contain null values")
		}
		grants = append(grants, types.GrantOf(a.Elements.Bytes(i)))
	}
	return grants, nil
}

// otherDefaults has what the owner gets, and what PUBLIC does, on the kinds of object that only acldefault knows.
var otherDefaults = map[catalog.ACLClass][2]catalog.Privilege{"l": {catalog.Usage, catalog.Usage}, "L": {catalog.Select | catalog.Update},
	"t": {catalog.Create}, "F": {catalog.Usage}, "S": {catalog.Usage}, "p": {catalog.Set | catalog.AlterSystem}}

func defaultACL(letter string, oid int64) ([]byte, error) {
	class, owner := catalog.ACLClass(letter), catalog.OID(oid)
	if held, ok := otherDefaults[class]; ok {
		return aclArray(catalog.ACL{}.Plus(catalog.ACLItem{Grantor: owner, Privileges: held[1]}, catalog.ACLItem{Grantee: owner, Grantor: owner, Privileges: held[0]})), nil
	} else if letter == "" || !strings.Contains("crsdnTf", letter) {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "unrecognized object type abbreviation: %s", letter)
	}
	return aclArray(class.Default(owner)), nil
}

func init() {
	function.Register(
		function.Pure2("acldefault", types.Char, types.OID, types.ACLItem.Array, defaultACL),
		function.Pure2("aclcontains", types.ACLItem.Array, types.ACLItem, types.Bool, func(array, item []byte) (bool, error) {
			grants, err := grantsIn(array)
			wanted := types.GrantOf(item)
			return slices.ContainsFunc(grants, func(g types.Grant) bool {
				return g.Grantee == wanted.Grantee && g.Grantor == wanted.Grantor && wanted.Privileges&^g.Privileges|wanted.Grantable&^g.Grantable == 0
			}), err
		}).As("@>"),
		function.Strict("makeaclitem", function.Immutable, function.Args(types.OID, types.OID, types.Text, types.Bool), types.ACLItem,
			function.EachRow(func(call *function.Call, row int) error {
				args := Args{call, row}
				asked, err := parsePrivileges(args.Text(2), ^catalog.Privilege(0))
				item := catalog.ACLItem{Grantee: args.OID(0), Grantor: args.OID(1), Privileges: asked.privileges, Grantable: choose(args.Bool(3), asked.privileges, 0)}
				call.Out.PushBytes(grantOf(item).Append(nil))
				return err
			})),
	)
	declareRows("aclexplode", fields("grantor", types.OID, "grantee", types.OID, "privilege_type", types.Text, "is_grantable", types.Bool),
		func(_ *Context, args []vector.Value) (rows []Row) {
			grants, err := grantsIn(args[0].Data)
			if err != nil {
				return []Row{{"grantor": err}}
			}
			for _, g := range grants {
				for _, p := range catalog.Privilege(g.Privileges).Each() {
					rows = append(rows, Row{"grantor": g.Grantor, "grantee": g.Grantee, "privilege_type": p.Name(), "is_grantable": g.Grantable&uint16(p) != 0})
				}
			}
			return rows
		}, types.ACLItem.Array).WithArgNames("acl")
}
