package access

import (
	"crypto/rand"
	"regexp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/scram"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// attribute is a Boolean option of a role.
type attribute struct {
	// option is its name in the parse tree. keyword is set if only a role that has it may give it.
	option, keyword string
	field           func(*catalog.Role) *bool
}

var attributes = []attribute{
	{"superuser", "SUPERUSER", func(r *catalog.Role) *bool { return &r.Superuser }},
	{"createdb", "CREATEDB", func(r *catalog.Role) *bool { return &r.CreateDB }},
	{"isreplication", "REPLICATION", func(r *catalog.Role) *bool { return &r.Replication }},
	{"bypassrls", "BYPASSRLS", func(r *catalog.Role) *bool { return &r.BypassRLS }},
	{"createrole", "", func(r *catalog.Role) *bool { return &r.CreateRole }},
	{"inherit", "", func(r *catalog.Role) *bool { return &r.Inherit }},
	{"canlogin", "", func(r *catalog.Role) *bool { return &r.Login }},
}

func (c *change) mayGive(a attribute) bool {
	return a.keyword == "" || c.actor.Superuser || *a.field(c.actor.Role)
}

func (c *change) managesRoles() bool { return c.actor.Superuser || c.actor.CreateRole }

func (c *change) manages(role *catalog.Role) bool {
	return c.managesRoles() && c.actor.IsAdminOf(role.OID)
}

// checkManages fails unless the user may alter, rename or drop a role.
func (c *change) checkManages(action string, role *catalog.Role) error {
	if err := c.checkRank(action, role); err != nil || c.manages(role) {
		return err
	}
	return denied(action+" role", `Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`, role.Name, action)
}

func (c *change) checkRank(action string, role *catalog.Role) error {
	if role.Superuser && !c.actor.Superuser {
		return denied(action+" role", "Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", action)
	}
	return nil
}

const reservedPrefix = `Role names starting with "pg_" are reserved.`

func checkNotReserved(name, detail string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerror.New(pgerror.ReservedName, `role name "%s" is reserved`, name).WithDetail("%s", detail)
	}
	return nil
}

// claimName locks a name that no role has.
func (c *change) claimName(name string) error {
	if err := checkNotReserved(name, reservedPrefix); err != nil {
		return err
	}
	if err := c.lock(catalog.DefaultDatabase, txn.Name(catalog.RoleKey(name))...); err != nil {
		return err
	}
	if c.actor.Roles.Role(name) != nil {
		return pgerror.New(pgerror.DuplicateObject, `role "%s" already exists`, name)
	}
	return nil
}

func (c *change) createRole(statement *pg_query.CreateRoleStmt) error {
	options, err := readOptions(statement.Options)
	if err != nil {
		return err
	}
	if options["sysid"] != nil {
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "SYSID can no longer be specified"))
	}
	role := &catalog.Role{Name: statement.Role, RoleOptions: catalog.RoleOptions{Inherit: true, ConnectionLimit: catalog.NoLimit,
		Login: statement.StmtType == pg_query.RoleStmtType_ROLESTMT_USER, Nonce: rand.Text()}}
	if !c.managesRoles() {
		return denied("create role", "Only roles with the CREATEROLE attribute may create roles.")
	}
	for _, a := range attributes {
		if options[a.option].GetArg().GetBoolean().GetBoolval() && !c.mayGive(a) {
			return denied("create role", "Only roles with the %s attribute may create roles with the %[1]s attribute.", a.keyword)
		}
	}
	if err := c.claimName(role.Name); err != nil {
		return err
	}
	if err := c.configure(role, options); err != nil {
		return err
	}
	if role.OID, err = c.Txn.NewOID(); err != nil {
		return err
	}
	if err := c.putRole(role); err != nil {
		return err
	}
	return c.joinNewRole(role, options)
}

// configure applies the options of CREATE or ALTER ROLE other than memberships.
func (c *change) configure(role *catalog.Role, options optionSet) (err error) {
	for _, a := range attributes {
		if option := options[a.option]; option != nil {
			*a.field(role) = option.Arg.GetBoolean().GetBoolval()
		}
	}
	if option := options["connectionlimit"]; option != nil {
		if role.ConnectionLimit = option.Arg.GetInteger().GetIval(); role.ConnectionLimit < catalog.NoLimit {
			return pgerror.New(pgerror.InvalidParameterValue, "invalid connection limit: %d", role.ConnectionLimit)
		}
	}
	if option := options["validUntil"]; option != nil {
		var until vector.Vector
		until.Reset(types.Timestamptz.Kind)
		if err := types.Timestamptz.ParseText(c.Env, []byte(option.Arg.GetString_().GetSval()), types.NoMod, &until); err != nil {
			return err
		}
		role.ValidUntil = new(until.Get(0).Int())
	}
	if option := options["password"]; option != nil {
		role.Password, err = c.verifierOf(option.Arg.GetString_())
	}
	return err
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

// verifierOf returns what is stored for a password, which is nil for NULL and may be hashed already.
func (c *change) verifierOf(password *pg_query.String) (string, error) {
	switch _, isHashed := scram.ParseVerifier(password.GetSval()); {
	case password == nil:
		return "", nil
	case password.Sval == "":
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
		return "", nil
	case isHashed:
		return password.Sval, nil
	case md5Hash.MatchString(password.Sval):
		return "", pgerror.Unsupported("a password hashed with MD5").WithHint("Give the password itself, or its SCRAM-SHA-256 verifier.")
	}
	return scram.NewVerifier(password.Sval).String(), nil
}

// alterable finds a role that is not predefined.
func (c *change) alterable(spec *pg_query.RoleSpec) (*catalog.Role, error) {
	if err := checkNotReserved(spec.Rolename, "Cannot alter reserved roles."); err != nil {
		return nil, err
	}
	return c.role(spec)
}

func (c *change) alterRole(statement *pg_query.AlterRoleStmt) error {
	options, err := readOptions(statement.Options)
	if err != nil {
		return err
	}
	role, err := c.alterable(statement.Role)
	if err == nil {
		err = c.checkAlteration(role, options)
	}
	if err == nil {
		err = c.changeMembers(role, options.list("rolemembers"), memberChange{isGrant: statement.Action > 0})
	}
	if err != nil {
		return err
	}
	if role, err = locked(c, catalog.DefaultDatabase, role); err != nil {
		return err
	}
	role = role.Clone()
	switch err := c.configure(role, options); {
	case err != nil:
		return err
	case role.OID != catalog.BootstrapRole:
	case !role.Superuser:
		return pgerror.New(pgerror.FeatureNotSupported, "permission denied to alter role").WithDetail("The bootstrap user must have the SUPERUSER attribute.")
	case role.Password == "" && c.KeepsPassword:
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot remove the password of role "%s"`, role.Name).
			WithDetail("The server was started with a password, and lets nobody in without one.").
			WithHint("Start it without PIMENTO_PASSWORD and --password-file first.")
	}
	return c.putRole(role)
}

func (c *change) checkAlteration(role *catalog.Role, options optionSet) error {
	if err := c.checkRank("alter", role); err != nil {
		return err
	}
	for _, a := range attributes {
		if options[a.option] != nil && !c.mayGive(a) && (c.manages(role) || a.option == "superuser") {
			return denied("alter role", "Only roles with the %s attribute may change the %[1]s attribute.", a.keyword)
		}
	}
	switch {
	case c.manages(role):
	case options.hasAny("inherit", "createrole", "createdb", "canlogin", "connectionlimit", "validUntil", "isreplication", "bypassrls"):
		return c.checkManages("alter", role)
	case options["password"] != nil && role.OID != c.actor.OID:
		return denied("alter role", "To change another role's password, the current user must have the CREATEROLE attribute and the ADMIN option on the role.")
	case options["rolemembers"] != nil && !c.actor.IsAdminOf(role.OID):
		return denied("alter role", `Only roles with the ADMIN option on role "%s" may add members.`, role.Name)
	}
	return nil
}

func (c *change) renameRole(statement *pg_query.RenameStmt) error {
	role, err := c.Role(statement.Subname)
	switch {
	case err != nil:
		return err
	case role.Name == c.Env.Session.SessionUser():
		return pgerror.New(pgerror.FeatureNotSupported, "session user cannot be renamed")
	case role.OID == c.actor.OID:
		return pgerror.New(pgerror.FeatureNotSupported, "current user cannot be renamed")
	}
	if err := checkNotReserved(role.Name, reservedPrefix); err != nil {
		return err
	}
	if err := c.claimName(statement.Newname); err != nil {
		return err
	}
	if err := c.checkManages("rename", role); err != nil {
		return err
	}
	return c.editRole(role.OID, func(r *catalog.Role) { r.Name = statement.Newname })
}
