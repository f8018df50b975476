package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// firings has what each form of ENABLE and DISABLE TRIGGER sets.
var firings = map[pg_query.AlterTableType]catalog.Firing{
	pg_query.AlterTableType_AT_EnableTrig:        catalog.FiresOnOrigin,
	pg_query.AlterTableType_AT_EnableTrigAll:     catalog.FiresOnOrigin,
	pg_query.AlterTableType_AT_EnableTrigUser:    catalog.FiresOnOrigin,
	pg_query.AlterTableType_AT_EnableAlwaysTrig:  catalog.FiresAlways,
	pg_query.AlterTableType_AT_EnableReplicaTrig: catalog.FiresOnReplica,
	pg_query.AlterTableType_AT_DisableTrig:       catalog.FiresNever,
	pg_query.AlterTableType_AT_DisableTrigAll:    catalog.FiresNever,
	pg_query.AlterTableType_AT_DisableTrigUser:   catalog.FiresNever,
}

func (t *draft) setFiring(cmd *pg_query.AlterTableCmd) error { return t.switchTriggers(cmd, false) }

// switchTriggers also goes down to partitions, where it leaves alone the triggers that are their own.
func (t *draft) switchTriggers(cmd *pg_query.AlterTableCmd, isBelow bool) error {
	if !t.isOnly {
		if err := t.eachPartition(func(child *draft) error { return child.switchTriggers(cmd, true) }); err != nil {
			return err
		}
	}
	firing, found := firings[cmd.Subtype], cmd.Name == "" || isBelow
	for i, trigger := range t.Triggers {
		if (cmd.Name == "" || trigger.Name == cmd.Name) && (!isBelow || trigger.Parent != 0) {
			t.Triggers[i].Firing, found = firing, true
		}
	}
	if cmd.Subtype == pg_query.AlterTableType_AT_EnableTrigUser || cmd.Subtype == pg_query.AlterTableType_AT_DisableTrigUser {
		return nil
	}
	switched := map[catalog.OID]catalog.Firing{}
	for _, trigger := range t.mount.Catalog.KeyTriggers(t.Table) {
		if cmd.Name == "" || trigger.Name == cmd.Name {
			if !t.Scope.Actor.Superuser {
				return pgerror.New(pgerror.InsufficientPrivilege, `permission denied: "%s" is a system trigger`, trigger.Name)
			}
			trigger.Firing, found = firing, true
		}
		if trigger.Firing != catalog.FiresOnOrigin {
			switched[trigger.OID] = trigger.Firing
		}
	}
	if t.KeyFiring = switched; !found {
		return noSuchTrigger(cmd.Name, t.Name)
	}
	return nil
}

func noSuchTrigger(name, table string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `trigger "%s" for table "%s" does not exist`, name, table)
}
