package system

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/types"
)

// description is an object's comment. column is 0 unless it is a column's.
type description struct {
	object, class catalog.OID
	column        int
	text          string
}

func described(object, class catalog.OID, text string) []description {
	return optional(description{object: object, class: class, text: text}, text != "")
}

var builtinDescriptions = slices.Concat(described(plpgsqlExtension, extensionClass, catalog.ProceduralLanguageComment),
	described(plpgsqlLanguage, languageClass, catalog.ProceduralLanguageComment))

func describeSchema(s *catalog.Schema) []description {
	return described(s.OID, namespaceClass, s.Comment)
}

func describeType(t *typeRow) []description { return described(t.oid, typeClass, t.comment) }

func describeConstraint(k constraint) []description {
	return described(k.oid, constraintClass, k.comment)
}

func describeClass(r class) []description {
	list := described(r.oid(), relationClass, r.comment())
	for i := 0; r.index == nil && i < len(r.Columns); i++ {
		if column := &r.Columns[i]; column.Comment != "" {
			list = append(list, description{r.OID, relationClass, int(column.ID), column.Comment})
		}
	}
	return list
}

func (c *Context) descriptions() []description {
	classes := c.classes()
	constraints := flatMap(classes, func(r class) []constraint { return constraintsOf(c, r) })
	constraints = append(constraints, c.allDomainConstraints()...)
	return slices.Concat(builtinDescriptions, c.extensionDescriptions(), flatMap(c.schemas(), describeSchema), c.layoutDescriptions(classes), flatMap(classes, describeClass),
		flatMap(constraints, describeConstraint), flatMap(c.statisticsObjects(), describeStatistics), flatMap(c.types(), describeType),
		flatMap(c.userRoutines(), describeRoutine),
		flatMap(flatMap(classes, func(r class) []trigger { return userTriggers(c, r) }), describeTrigger))
}

// layoutDescriptions returns the comments that carry tables' layouts through a dump. Only a session
// that has turned synchronize_seqscans off, as pg_dump does, sees them. pg_dump writes all of a
// table's comments in the order of their rows, so the table's own, even if empty, then replaces this one.
func (c *Context) layoutDescriptions(classes []class) (list []description) {
	if value, _ := c.Session.Setting("synchronize_seqscans"); value != "off" {
		return nil
	}
	for _, r := range where(classes, class.hasRows) {
		if text := c.Scope.LayoutComment(c.Env, r.Table); text != "" {
			list = append(list, description{object: r.OID, class: relationClass, text: text})
			list = append(list, optional(description{object: r.OID, class: relationClass}, r.Comment == "")...)
		}
	}
	return list
}

// descriptionsOf returns the comments on an object of the database, and on its columns.
func (c *Context) descriptionsOf(oid catalog.OID) []description {
	t := c.typeRow(oid)
	return slices.Concat(where(slices.Concat(builtinDescriptions, c.extensionDescriptions()), func(d description) bool { return d.object == oid }),
		flatMap(c.schemasWithOID(oid), describeSchema), flatMap(c.classesWithOID(oid), describeClass),
		flatMap(c.triggersWithOID(oid), describeTrigger), flatMap(c.userRoutinesWithOID(oid), describeRoutine),
		flatMap(c.constraintsWithOID(oid), describeConstraint), flatMap(c.statisticsWithOID(oid), describeStatistics), flatMap(optional(t, t != nil), describeType))
}

func (c *Context) sharedDescriptions() []description {
	list := flatMap(c.databases(), func(d *catalog.Database) []description { return described(d.OID, databaseClass, d.Comment) })
	for role := range c.Actor().Roles.Roles() {
		list = append(list, described(role.OID, roleClass, role.Comment)...)
	}
	return list
}

func textOf(list []description, wanted func(description) bool) any {
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return list[i].text
	}
	return nil
}

// catalogOID returns the OID of a table of pg_catalog, or 0.
func (c *Context) catalogOID(name string) catalog.OID {
	if r, found := c.classIn(catalog.PgCatalog, name); found {
		return r.OID
	}
	return 0
}

func init() {
	shared := columns{
		"objoid":      func(d description) any { return d.object },
		"classoid":    func(d description) any { return d.class },
		"description": func(d description) any { return d.text },
	}
	define("pg_shdescription", relation[description]{all: (*Context).sharedDescriptions, columns: shared})
	define("pg_description", relation[description]{all: (*Context).descriptions, keys: []key[description]{byOID("objoid", (*Context).descriptionsOf)},
		size: size{0, 1}, columns: merge(shared, columns{"objsubid": func(d description) any { return d.column }})})

	objectDescription := func(c *Context, args Args) any {
		return textOf(c.descriptionsOf(args.OID(0)), func(d description) bool {
			return d.column == 0 && (args.Len() == 1 || d.class == c.catalogOID(args.Text(1)))
		})
	}
	Declare("obj_description", types.Text, objectDescription, types.OID)
	Declare("obj_description", types.Text, objectDescription, types.OID, types.Name)
	Declare("col_description", types.Text, func(c *Context, args Args) any {
		return textOf(flatMap(c.classesWithOID(args.OID(0)), describeClass), func(d description) bool { return int64(d.column) == args.Int(1) })
	}, types.OID, types.Int4)
	Declare("shobj_description", types.Text, func(c *Context, args Args) any {
		return textOf(c.sharedDescriptions(), func(d description) bool { return d.object == args.OID(0) && d.class == c.catalogOID(args.Text(1)) })
	}, types.OID, types.Name)
}
