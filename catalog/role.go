package catalog

import (
	"fmt"
	"iter"
	"slices"
)

// The roles that every server has, with PostgreSQL's OIDs.
const (
	BootstrapRole          OID = 10
	MonitorRole            OID = 3373
	ReadAllSettingsRole    OID = 3374
	ReadAllStatsRole       OID = 3375
	StatScanTablesRole     OID = 3377
	SignalBackendRole      OID = 4200
	CheckpointRole         OID = 4544
	ReservedConnectionRole OID = 4550
	DatabaseOwnerRole      OID = 6171
	ReadAllDataRole        OID = 6181
	WriteAllDataRole       OID = 6182
)

// roleParent is the parent in a role's Key. It is pg_authid's OID, which no object has.
const roleParent OID = 1260

// NoLimit is the connection limit that allows any number.
const NoLimit = -1

// Role is a user or a group. All roles are in the default store's catalog. It is immutable.
type Role struct {
	OID     OID
	Name    string
	Comment string
	RoleOptions
}

// RoleOptions is the part of a Role that its record holds as it is.
type RoleOptions struct {
	Superuser       bool  `json:"superuser,omitempty"`
	Inherit         bool  `json:"inherit,omitempty"`
	CreateRole      bool  `json:"create_role,omitempty"`
	CreateDB        bool  `json:"create_db,omitempty"`
	Login           bool  `json:"login,omitempty"`
	Replication     bool  `json:"replication,omitempty"`
	BypassRLS       bool  `json:"bypass_rls,omitempty"`
	ConnectionLimit int32 `json:"connection_limit"`
	// Password is a SCRAM-SHA-256 verifier in pg_authid's form, or empty.
	Password string `json:"password,omitempty"`
	// ValidUntil is nil, or the timestamp at which the password expires.
	ValidUntil *int64       `json:"valid_until,omitempty"`
	MemberOf   []Membership `json:"member_of,omitempty"`
	Settings   []Settings   `json:"settings,omitempty"`
	// LoginSecret is set in the bootstrap role alone. The salts shown for unknown users derive from it.
	LoginSecret []byte `json:"login_secret,omitempty"`
	// Nonce tells it from a dropped role, whose OID a restart may give out again. Predefined roles, and those of older versions, have none.
	Nonce string `json:"nonce,omitempty"`
}

// Membership is one grant of a role to another.
type Membership struct {
	OID     OID  `json:"oid"`
	Role    OID  `json:"role"`
	Grantor OID  `json:"grantor"`
	Admin   bool `json:"admin,omitempty"`
	Inherit bool `json:"inherit,omitempty"`
	Set     bool `json:"set,omitempty"`
}

// Settings is what sessions start with in one database, or in all if Database is 0.
type Settings struct {
	Database OID `json:"database,omitempty"`
	// AllRoles marks those that apply to every role, which the bootstrap role keeps.
	AllRoles bool `json:"all_roles,omitempty"`
	// Values holds names and values, oldest first.
	Values [][2]string `json:"values"`
}

// Identity implements Object.
func (r *Role) Identity() (OID, Key) { return r.OID, RoleKey(r.Name) }

// LastingID stays the same when the role is renamed or altered, and no other role ever has it.
func (r *Role) LastingID() string { return fmt.Sprintf("%d:%s", r.OID, r.Nonce) }

// RoleKey returns the key of a role's name.
func RoleKey(name string) Key { return Key{roleParent, name} }

// Clone returns a copy whose lists can be edited.
func (r *Role) Clone() *Role {
	c := *r
	c.MemberOf, c.Settings = slices.Clone(r.MemberOf), slices.Clone(r.Settings)
	return &c
}

// Role returns a role by name, or nil.
func (c *Catalog) Role(name string) *Role {
	role, _ := c.Holder(RoleKey(name)).(*Role)
	return role
}

// RoleByOID returns a role, or nil.
func (c *Catalog) RoleByOID(oid OID) *Role {
	role, _ := c.Object(oid).(*Role)
	return role
}

// Roles yields the roles in the order of their names.
func (c *Catalog) Roles() iter.Seq[*Role] {
	return func(yield func(*Role) bool) {
		for object := range c.Children(roleParent) {
			if !yield(object.(*Role)) {
				return
			}
		}
	}
}

// NewWithRoles returns a catalog that has only the predefined roles. A record replaces one that has been changed.
func NewWithRoles() *Catalog {
	c := New()
	for oid, name := range map[OID]string{
		BootstrapRole: Superuser, MonitorRole: "pg_monitor", ReadAllSettingsRole: "pg_read_all_settings",
		ReadAllStatsRole: "pg_read_all_stats", StatScanTablesRole: "pg_stat_scan_tables", SignalBackendRole: "pg_signal_backend",
		CheckpointRole: "pg_checkpoint", ReservedConnectionRole: "pg_use_reserved_connections", DatabaseOwnerRole: "pg_database_owner",
		ReadAllDataRole: "pg_read_all_data", WriteAllDataRole: "pg_write_all_data", 4569: "pg_read_server_files",
		4570: "pg_write_server_files", 4571: "pg_execute_server_program", 6304: "pg_create_subscription",
	} {
		role := &Role{OID: oid, Name: name, RoleOptions: RoleOptions{Inherit: true, ConnectionLimit: NoLimit}}
		switch oid {
		case BootstrapRole:
			role.Superuser, role.CreateRole, role.CreateDB, role.Login, role.Replication, role.BypassRLS = true, true, true, true, true, true
		case MonitorRole:
			for i, group := range []OID{ReadAllSettingsRole, ReadAllStatsRole, StatScanTablesRole} {
				role.MemberOf = append(role.MemberOf, Membership{OID: 10226 + OID(i), Role: group, Grantor: BootstrapRole, Inherit: true, Set: true})
			}
		}
		c, _ = c.With(role) // the names differ
	}
	return c
}

// RoleName returns a role's name, or a placeholder if it is gone.
func (c *Catalog) RoleName(oid OID) string {
	if role := c.RoleByOID(oid); role != nil {
		return role.Name
	}
	return fmt.Sprintf("unknown (OID=%d)", oid)
}

// SettingsIn returns the values that a role keeps for a database, or for 0, as its own or for all roles.
func (r *Role) SettingsIn(database OID, allRoles bool) [][2]string {
	if found := find(r.Settings, func(s *Settings) bool { return s.AllRoles == allRoles && s.Database == database }); found != nil {
		return found.Values
	}
	return nil
}
