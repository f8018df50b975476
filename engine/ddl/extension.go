package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// extensionCommand returns nil unless the statement creates, alters or drops an extension.
func extensionCommand(node *pg_query.Node) *Command {
	const kind = pg_query.ObjectType_OBJECT_EXTENSION
	switch {
	case node.GetCreateExtensionStmt() != nil:
		return command("CREATE EXTENSION", (*Context).createExtension, node.GetCreateExtensionStmt())
	case node.GetAlterExtensionStmt() != nil:
		return command("ALTER EXTENSION", (*Context).updateExtension, node.GetAlterExtensionStmt())
	case node.GetAlterObjectSchemaStmt().GetObjectType() == kind:
		return command("ALTER EXTENSION", (*Context).moveExtension, node.GetAlterObjectSchemaStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		return command("DROP EXTENSION", (*Context).dropExtensions, node.GetDropStmt())
	}
	return nil
}

func unavailableExtension(name string) error {
	available := []string{catalog.ProceduralLanguage}
	for _, e := range extension.All() {
		available = append(available, e.Name)
	}
	slices.Sort(available)
	return pgerror.New(pgerror.FeatureNotSupported, `extension "%s" is not available`, name).
		WithHint("The available extensions are %s.", strings.Join(available, ", "))
}

func (c *Context) createExtension(statement *pg_query.CreateExtensionStmt) error {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return err
	}
	name, members := statement.Extname, extension.Named(statement.Extname)
	if name == catalog.ProceduralLanguage || m.Extension(members) != nil {
		return c.skipExisting(pgerror.New(pgerror.DuplicateObject, `extension "%s" already exists`, name), statement.IfNotExists)
	} else if members == nil {
		return unavailableExtension(name)
	}
	options, err := OptionTexts(statement.Options)
	if err != nil {
		return err
	}
	actor := c.Scope.Actor.In(m.Database)
	e := &catalog.Extension{Members: members, Comment: members.Comment, Ownership: catalog.Ownership{OwnerRole: actor.OID},
		Version: cmp.Or(options["new_version"], members.DefaultVersion())}
	if !slices.Contains(members.Versions, e.Version) {
		return pgerror.New(pgerror.InvalidParameterValue, `extension "%s" has no installation script nor update path for version "%s"`, name, e.Version)
	}
	schema, given := options["schema"]
	if path := c.Scope.Path(m); !given && len(path) == 0 {
		return pgerror.New(pgerror.InvalidSchemaName, "no schema has been selected to create in")
	} else if !given {
		schema = path[0].Name
	}
	if actor.Check(m.Database, catalog.Create) != nil {
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied to create extension "%s"`, name).
			WithHint("Must have CREATE privilege on current database to create this extension.")
	}
	// The name is one in the whole database, whatever the schema.
	if err := c.lock(m.Name, txn.Name(catalog.ExtensionKey(m.OID, name))...); err != nil {
		return err
	} else if err := c.HoldRoles(actor.OID); err != nil {
		return err
	}
	if e.OID, err = c.Txn.NewOID(); err != nil {
		return err
	}
	return c.placeExtension(m, e, schema)
}

// placeExtension stores an extension in a schema that does not hold it yet.
func (c *Context) placeExtension(m catalog.Mount, e *catalog.Extension, name string) error {
	schema := m.Schema(name)
	if schema == nil {
		return catalog.NoSuchSchema(name)
	} else if schema.IsSystem() || schema.IsTemporary() {
		return pgerror.Unsupported(`an extension in schema "%s"`, name)
	}
	if t := e.Members.Type; t != nil && m.Catalog.Holder(catalog.TypeKey(schema.OID, t.Name)) != nil {
		return duplicateType(t.Name)
	}
	e.Namespace, e.Schema = schema.OID, schema.Name
	return c.create(m.Name, e)
}

// ownExtension returns an extension that the user owns. action says what cannot be done to the procedural language.
func (c *Context) ownExtension(name, action string) (catalog.Mount, *catalog.Extension, error) {
	m, err := c.Scope.Open(c.Scope.Database)
	if err != nil {
		return m, nil, err
	} else if name == catalog.ProceduralLanguage {
		return m, nil, pgerror.Unsupported(`%s extension "%s"`, action, name)
	}
	e := m.Extension(extension.Named(name))
	if e == nil {
		return m, nil, pgerror.New(pgerror.UndefinedObject, `extension "%s" does not exist`, name)
	}
	return m, e, c.CheckOwner("extension", e)
}

func (c *Context) moveExtension(statement *pg_query.AlterObjectSchemaStmt) error {
	m, e, err := c.ownExtension(statement.Object.GetString_().GetSval(), "moving")
	if err != nil || e.Schema == statement.Newschema {
		return err
	} else if err := c.lock(m.Name, txn.Object(e.OID, lock.Exclusive)); err != nil {
		return err
	}
	moved := *e
	return c.placeExtension(m, &moved, statement.Newschema)
}

func (c *Context) updateExtension(statement *pg_query.AlterExtensionStmt) error {
	options, err := OptionTexts(statement.Options)
	if err != nil {
		return err
	}
	name, e := statement.Extname, &catalog.Extension{Version: "1.0", Members: &extension.Extension{Versions: []string{"1.0"}}}
	if name != catalog.ProceduralLanguage {
		if _, e, err = c.ownExtension(name, "updating"); err != nil {
			return err
		}
	}
	updated, versions := *e, e.Members.Versions
	if updated.Version = cmp.Or(options["new_version"], e.Members.DefaultVersion()); updated.Version == e.Version {
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `version "%s" of extension "%s" is already installed`, e.Version, name))
		return nil
	} else if slices.Index(versions, updated.Version) < slices.Index(versions, e.Version) {
		return pgerror.New(pgerror.InvalidParameterValue, `extension "%s" has no update path from version "%s" to version "%s"`, name, e.Version, updated.Version)
	} else if err := c.lock(e.Database, txn.Object(e.OID, lock.Exclusive)); err != nil {
		return err
	}
	return c.Txn.Create(e.Database, &updated)
}

func (c *Context) commentOnExtension(name, text string) error {
	if name == catalog.ProceduralLanguage && text == catalog.ProceduralLanguageComment { // as older dumps set it
		return nil
	}
	_, e, err := c.ownExtension(name, "changing the comment on")
	if err != nil {
		return err
	}
	changed := *e
	return c.storeComment(e.Database, &changed, text)
}

func (c *Context) dropExtensions(statement *pg_query.DropStmt) error {
	var doomed []*catalog.Extension
	for _, name := range parse.Names(statement.Objects) {
		switch _, e, err := c.ownExtension(name, "dropping"); {
		case pgerror.Is(err, pgerror.UndefinedObject):
			if err := c.skipAbsent(pgerror.From(err), statement.MissingOk); err != nil {
				return err
			}
		case err != nil:
			return err
		case !slices.Contains(doomed, e):
			doomed = append(doomed, e)
		}
	}
	var gone removal
	for _, e := range slices.Backward(doomed) { // PostgreSQL's order in messages
		gone.objects = append(gone.objects, "extension "+e.Members.Name)
		if err := c.removeExtension(&gone, e); err != nil {
			return err
		}
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return c.save()
}

// removeExtension locks an extension for save to drop, and takes out all that uses its members.
func (c *Context) removeExtension(gone *removal, e *catalog.Extension) error {
	if err := c.lock(e.Database, txn.Object(e.OID, lock.AccessExclusive)); err != nil {
		return err
	}
	m, err := c.Scope.Open(e.Database)
	if err != nil {
		return err
	}
	c.doomedExtensions = append(c.doomedExtensions, e)
	for _, table := range m.Catalog.UsingExtension(m.OID, e.Members) {
		if c.doomed[table.OID] != nil || table.IsView() {
			continue
		}
		user, err := c.edit(table, lock.AccessExclusive)
		if err == nil {
			err = user.removeMembers(gone, e.Members)
		}
		if err != nil {
			return err
		}
	}
	return c.removeNeeding(gone, e.Database, e.OID, 0, "extension "+e.Members.Name)
}

func (t *draft) removeMembers(gone *removal, e *extension.Extension) error {
	if e.Type != nil {
		if err := cmp.Or(t.removeUses(gone, e.Type.Array), t.removeUses(gone, e.Type)); err != nil {
			return err
		}
	}
	for _, def := range e.Functions {
		if err := t.removeMatching(gone, t.describeMember(def), nil, func(n *expr.Expr) bool { return n.Func == def }); err != nil {
			return err
		}
	}
	for _, index := range slices.Backward(slices.Clone(t.Indexes)) {
		at := slices.IndexFunc(index.Order, func(o catalog.KeyOrder) bool { return extension.OfOperatorClass(o.OperatorClass) == e })
		if at < 0 {
			continue
		}
		class := t.Scope.MemberQualifier(e, false) + index.Order[at].OperatorClass
		gone.dependents = append(gone.dependents, dependent{t.describeIndex(t.old, &index), "operator class " + class + " for access method " + methodOf(&index)})
		if err := t.removeIndex(index, gone); err != nil {
			return err
		}
	}
	return nil
}

// checkMemberClass fails if the operator class of an index's key is an extension's, and its name does not lead to that.
func (t *draft) checkMemberClass(parts []string, index *catalog.Index, key *types.Type) error {
	name, err := catalog.NameOf(parts)
	if err != nil {
		return err
	}
	members := extension.OfOperatorClass(name.Object)
	if members == nil && index.Unique && key.OID == extension.CitextOID { // its keys would have to keep their case
		return pgerror.Unsupported(`a unique index of citext under operator class "%s"`, name)
	} else if members == nil {
		return nil
	}
	found, err := t.Scope.Extensions(name)
	if err == nil && !slices.ContainsFunc(found, func(e *catalog.Extension) bool { return e.Members == members }) {
		return pgerror.New(pgerror.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, methodOf(index))
	}
	return err
}

func (c *Context) describeMember(def *function.Def) string {
	args := make([]string, len(def.Args))
	for i, t := range def.Args {
		args[i] = c.Scope.TypeName(t, types.NoMod)
	}
	kind, name := "function ", def.Name
	if def.Symbol != "" {
		kind, name = "operator ", def.Symbol
	}
	return kind + c.Scope.MemberQualifier(extension.OfFunction(def), extension.IsShadowed(def)) + name + "(" + strings.Join(args, ",") + ")"
}

func (c *Context) dropDoomedExtensions() error {
	for _, e := range c.doomedExtensions {
		if err := c.Txn.Drop(e.Database, e); err != nil {
			return err
		}
	}
	return nil
}

// holdExtensions keeps those that the table uses from being dropped before it commits.
func (t *draft) holdExtensions() error {
	for _, members := range t.Extensions() {
		e := t.mount.Extension(members)
		if e == nil {
			return pgerror.Unsupported("using an extension of another database in a table").
				WithHint(`Create extension "%s" in database "%s".`, members.Name, t.Database)
		} else if err := t.lock(t.Database, txn.Object(e.OID, lock.AccessShare)); err != nil {
			return err
		}
	}
	return nil
}
