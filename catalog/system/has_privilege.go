package system

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// rights is some privileges and some grant options.
type rights struct{ privileges, grantable catalog.Privilege }

func rightsOf(privileges, grantable catalog.Privilege) rights { return rights{privileges, grantable} }

func (r rights) overlaps(other rights) bool {
	return r.privileges&other.privileges|r.grantable&other.grantable != 0
}

func parsePrivileges(list string, known catalog.Privilege) (asked rights, _ error) {
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		name, withOption := strings.CutSuffix(strings.ToUpper(item), " WITH GRANT OPTION")
		switch privilege := catalog.PrivilegeNamed(name) & known; {
		case privilege == 0 && (name != "RULE" || known&catalog.AddTriggers == 0):
			return asked, unknownPrivilege(item)
		case withOption:
			asked.grantable |= privilege
		default:
			asked.privileges |= privilege
		}
	}
	return asked, nil
}

func unknownPrivilege(name string) error {
	return pgerror.New(pgerror.InvalidParameterValue, `unrecognized privilege type: "%s"`, name)
}

// inquiry is a call of a has_…_privilege function. The arguments from Object on name what it is about.
type inquiry struct {
	Args
	*Context
	role   *catalog.Actor
	object int
}

func (q inquiry) isNamed(i int) bool { return q.ArgTypes[i].Category == types.CategoryString }

// oid returns the object's OID. A name is read as a value of a reg type.
func (q inquiry) oid(alias *types.Type) (catalog.OID, error) {
	if !q.isNamed(q.object) {
		return q.OID(q.object), nil
	}
	oid, err := q.Session.ObjectID(alias.Names, q.Text(q.object))
	return catalog.OID(oid), err
}

// declareInquiry registers the overloads of a function with and without a role, for each way to name its object.
func declareInquiry(name string, forms [][]*types.Type, answer func(q inquiry, privileges string) any) {
	for _, user := range [][]*types.Type{nil, {types.Name}, {types.OID}} {
		for _, form := range forms {
			Declare(name, types.Bool, func(c *Context, args Args) any {
				q := inquiry{args, c, c.Actor(), len(user)}
				if len(user) > 0 && !q.isNamed(0) {
					q.role = q.role.As(args.OID(0))
				} else if len(user) > 0 && args.Text(0) == "public" && name != "pg_has_role" {
					q.role = q.role.As(catalog.Public)
				} else if len(user) > 0 {
					role := q.role.Roles.Role(args.Text(0))
					if role == nil {
						return catalog.NoSuchRole(args.Text(0))
					}
					q.role = q.role.As(role.OID)
				}
				return answer(q, args.Text(args.Len()-1))
			}, slices.Concat(user, form, []*types.Type{types.Text})...)
		}
	}
}

var byNameOrOID = [][]*types.Type{{types.Text}, {types.OID}}

// declarePrivilege is declareInquiry for a kind of object that has some privileges. held returns rights, or else an error or nil.
func declarePrivilege(kind string, known catalog.Privilege, forms [][]*types.Type, held func(inquiry) any) {
	declareInquiry("has_"+kind+"_privilege", forms, func(q inquiry, privileges string) any {
		found := held(q)
		if err, failed := found.(error); failed {
			return err
		}
		asked, err := parsePrivileges(privileges, known)
		if err != nil {
			return err
		} else if found == nil {
			return nil
		}
		return found.(rights).overlaps(asked)
	})
}

// onClass adapts a function of a relation, and of the role as it acts in the relation's database.
func onClass(held func(inquiry, *catalog.Table) any) func(inquiry) any {
	return func(q inquiry) any {
		oid, err := q.oid(types.Regclass)
		if err != nil {
			return err
		}
		r, found := q.classAnywhere(oid)
		if !found {
			return nil
		} else if m, err := q.Scope.Open(r.Database); err == nil {
			q.role = q.role.In(m.Database)
		}
		if r.index != nil {
			return held(q, &catalog.Table{Name: r.name(), Ownership: catalog.Ownership{OwnerRole: r.OwnerRole}})
		}
		return held(q, r.Table)
	}
}

func heldOnColumn(q inquiry, table *catalog.Table) any {
	at := q.object + 1
	if !q.isNamed(at) {
		if position := table.Position(expr.ColumnID(q.Int(at))); q.Int(at) > 0 && position >= 0 {
			return rightsOf(q.role.HeldOnColumn(table, &table.Columns[position]))
		} else if q.Int(at) >= 0 || q.Int(at) < -int64(len(systemColumnNames)) {
			return nil
		}
	} else if column := table.Column(q.Text(at)); column != nil || slices.Contains(systemColumnNames, q.Text(at)) {
		return rightsOf(q.role.HeldOnColumn(table, column))
	} else {
		return pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, q.Text(at), table.Name)
	}
	return rightsOf(q.role.HeldOnColumn(table, nil))
}

var systemColumnNames = []string{"ctid", "xmin", "cmin", "xmax", "cmax", "tableoid"}

func heldOnAnyColumn(role *catalog.Actor, table *catalog.Table) rights {
	held := rightsOf(role.HeldOnColumn(table, nil))
	for i := range table.Columns {
		if table.Columns[i].ACL != nil {
			own := rightsOf(role.HeldOnColumn(table, &table.Columns[i]))
			held = rights{held.privileges | own.privileges, held.grantable | own.grantable}
		}
	}
	return held
}

// onListed is for built-in objects that a catalog lists. Their owner is the bootstrap role.
func onListed(noun string, l listing, ofPublic catalog.Privilege) func(inquiry) any {
	return func(q inquiry) any {
		for _, o := range q.listed(l) {
			if q.isNamed(q.object) && o.name == q.Text(q.object) || !q.isNamed(q.object) && o.oid == q.OID(q.object) {
				return q.onBuiltin(ofPublic)
			}
		}
		if q.isNamed(q.object) {
			return pgerror.New(pgerror.UndefinedObject, `%s "%s" does not exist`, noun, q.Text(q.object))
		}
		return nil
	}
}

func (q inquiry) onBuiltin(ofPublic catalog.Privilege) rights {
	if q.role.HasPrivilegesOf(catalog.BootstrapRole) {
		return rights{^catalog.Privilege(0), ^catalog.Privilege(0)}
	}
	return rights{privileges: ofPublic}
}

func init() {
	declarePrivilege("table", catalog.TableACL.All(), byNameOrOID, onClass(func(q inquiry, table *catalog.Table) any {
		return rightsOf(q.role.HeldOnColumn(table, nil))
	}))
	declarePrivilege("sequence", catalog.SequenceACL.All(), byNameOrOID, onClass(func(q inquiry, table *catalog.Table) any {
		if table.Sequence == nil {
			return catalog.NotSequence(table.Name)
		}
		return rightsOf(q.role.HeldOnColumn(table, nil))
	}))
	declarePrivilege("any_column", catalog.ColumnPrivileges, byNameOrOID, onClass(func(q inquiry, table *catalog.Table) any {
		return heldOnAnyColumn(q.role, table)
	}))
	declarePrivilege("column", catalog.ColumnPrivileges,
		[][]*types.Type{{types.Text, types.Text}, {types.Text, types.Int2}, {types.OID, types.Text}, {types.OID, types.Int2}}, onClass(heldOnColumn))
	declarePrivilege("database", catalog.DatabaseACL.All(), byNameOrOID, heldOnDatabase)
	declarePrivilege("schema", catalog.SchemaACL.All(), byNameOrOID, func(q inquiry) any {
		var schema *catalog.Schema
		if !q.isNamed(q.object) {
			schema = q.schema(q.OID(q.object))
		} else if schema = q.Schema(q.Text(q.object)); schema == nil {
			return catalog.NoSuchSchema(q.Text(q.object))
		}
		if schema == nil {
			return nil
		}
		return rightsOf(q.role.Held(&schema.Ownership, catalog.SchemaACL))
	})
	declarePrivilege("type", catalog.Usage, byNameOrOID, func(q inquiry) any {
		oid, err := q.oid(types.Regtype)
		t := q.typeRow(oid)
		if err != nil || t == nil {
			return orNull(err)
		} else if t.isArray() {
			t = q.typeRow(t.element)
		}
		return rightsOf(q.role.Held(&t.Ownership, catalog.TypeACL))
	})
	declarePrivilege("function", catalog.Execute, byNameOrOID, func(q inquiry) any {
		oid, err := q.oid(types.Regprocedure)
		f := q.routine(oid)
		if err != nil || f == nil {
			return orNull(err)
		}
		return rightsOf(q.role.Held(&f.definition().Ownership, catalog.FunctionACL))
	})
	declarePrivilege("language", catalog.Usage, byNameOrOID,
		onListed("language", listing{relation: "pg_language", nameColumn: "lanname"}, catalog.Usage))
	declarePrivilege("tablespace", catalog.Create, byNameOrOID, onListed("tablespace", listing{relation: "pg_tablespace", nameColumn: "spcname"}, 0))
	declarePrivilege("server", catalog.Usage, byNameOrOID, onListed("server", listing{}, 0))
	declarePrivilege("foreign_data_wrapper", catalog.Usage, byNameOrOID, onListed("foreign-data wrapper", listing{}, 0))
	declarePrivilege("parameter", catalog.Set|catalog.AlterSystem, byNameOrOID[:1], func(q inquiry) any { return q.onBuiltin(0) })
	declareInquiry("pg_has_role", [][]*types.Type{{types.Name}, {types.OID}}, hasRole)

	// No table has row security.
	Declare("row_security_active", types.Bool, func(*Context, Args) any { return false }, types.OID)
	Declare("row_security_active", types.Bool, func(c *Context, args Args) any {
		if _, err := c.Session.ObjectID(types.Relations, args.Text(0)); err != nil {
			return err
		}
		return false
	}, types.Text)
}

func heldOnDatabase(q inquiry) any {
	var oid catalog.OID
	name := ""
	if !q.isNamed(q.object) {
		oid = q.OID(q.object)
	} else if m, err := q.Scope.Open(parse.TruncateIdentifier(q.Text(q.object))); err == nil {
		oid = m.OID
	} else {
		name = q.Text(q.object) // it may be a template's
	}
	for _, database := range q.databases() {
		if database.OID == oid || database.Name == name {
			return rightsOf(q.role.In(database).Held(&database.Ownership, catalog.DatabaseACL))
		}
	}
	if q.isNamed(q.object) {
		return catalog.NoSuchDatabase(name)
	}
	return nil
}

func hasRole(q inquiry, privileges string) any {
	var group catalog.OID
	if !q.isNamed(q.object) {
		group = q.OID(q.object)
	} else if role := q.role.Roles.Role(q.Text(q.object)); role != nil {
		group = role.OID
	} else {
		return catalog.NoSuchRole(q.Text(q.object))
	}
	tests := map[string]func(catalog.OID) bool{"USAGE": q.role.HasPrivilegesOf, "MEMBER": q.role.IsMemberOf, "SET": q.role.CanSetRole}
	has := false
	for item := range strings.SplitSeq(privileges, ",") {
		item = strings.TrimSpace(item)
		name, option, withOption := strings.Cut(strings.ToUpper(item), " WITH ")
		test := tests[name]
		if test == nil || withOption && option != "ADMIN OPTION" && option != "GRANT OPTION" {
			return unknownPrivilege(item)
		}
		has = has || choose(withOption, q.role.IsAdminOf, test)(group)
	}
	return has
}
