package monitor

import (
	"pimento/catalog"
	"pimento/engine/activity"
	"pimento/engine/observe"
	"pimento/sql/pgerror"
)

// Viewer is the session that asks.
type Viewer struct {
	Actor *catalog.Actor
	// Principal tells apart the clients that share a role, as API keys do.
	Principal string
}

// insufficientPrivilege stands in for the text of another role's query.
const insufficientPrivilege = "<insufficient privilege>"

// seesDetails reports whether the session may see what another client does. Clients with two API keys are strangers, even under one role.
func (v Viewer) seesDetails(role catalog.OID, principal string) bool {
	return v.Actor.HasPrivilegesOf(role) && principal == v.Principal || v.Actor.HasPrivilegesOf(catalog.ReadAllStatsRole)
}

// owns is stricter than seesDetails: a member of a role does not own the role's statements.
func (v Viewer) owns(owner *observe.Owner) bool {
	return owner.Role == v.Actor.OID && owner.Principal == v.Principal
}

// MaySignal fails unless the current role may cancel or end a session.
func (v Viewer) MaySignal(target *activity.Backend, terminate bool) error {
	action, object := "cancel query", "cancel queries"
	if terminate {
		action, object = "terminate process", "terminate processes"
	}
	denied := pgerror.New(pgerror.InsufficientPrivilege, "permission denied to %s", action)
	switch {
	case !v.Actor.Superuser && v.Actor.As(target.Role).Superuser:
		return denied.WithDetail("Only roles with the SUPERUSER attribute may %s of roles with the SUPERUSER attribute.", object)
	case (!v.Actor.HasPrivilegesOf(target.Role) || target.Principal != v.Principal) && !v.Actor.HasPrivilegesOf(catalog.SignalBackendRole):
		return denied.WithDetail(`Only roles with privileges of the session's role, or of "pg_signal_backend", may %s.`, action)
	}
	return nil
}
