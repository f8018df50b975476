package refresh

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/engine"
	"pimento/sql/types"
)

// carriedComment marks the enums and domains that the server has made after a source's, and so may change and drop.
const carriedComment = "A type of a dataset's source."

// localType is what the database has under a type's name.
type localType struct {
	Comment string
	// Base is set for a domain, and Labels for an enum.
	Base   uint32
	Mod    int32
	Labels []string
}

// carryTypes gives the columns their source's enums and domains, which it makes as needed. The source alone enforces a domain.
func (j *job) carryTypes(columns []source.Column) (err error) {
	if !slices.ContainsFunc(columns, func(c source.Column) bool { return c.Enum != nil || c.Domain != nil }) {
		return nil
	}
	j.manager.defining.Lock()
	defer j.manager.defining.Unlock()
	for i := range columns {
		c := &columns[i]
		if c.Enum != nil {
			if c.Type, err = j.carryEnum(c.Enum, c.Type.Element != nil); err != nil {
				return err
			}
		}
		if c.Domain != nil {
			if c.Domain, err = j.carryDomain(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func qualifiedType(name source.TypeName) string {
	return qualified(catalog.Name{Schema: name.Schema, Object: name.Name})
}

// findType returns the first name, after the source's, that is free or has a type which fits. That is nil if it is free.
func (j *job) findType(name source.TypeName, fits func(*localType) bool) (source.TypeName, *localType, error) {
	const longestStem = 56
	for stem, attempt := strings.ToValidUTF8(name.Name[:min(len(name.Name), longestStem)], ""), 1; ; attempt++ {
		text, _, err := j.queryText(`SELECT coalesce((SELECT json_build_object('comment', obj_description(t.oid, 'pg_type'), 'base', typbasetype::int8, 'mod', typtypmod,
			'labels', (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))::text
			FROM pg_type t WHERE t.oid = to_regtype(` + quoteText(qualifiedType(name)) + ")), 'null')")
		var found *localType
		if err != nil {
			return name, nil, err
		} else if err := json.Unmarshal([]byte(text), &found); err != nil {
			return name, nil, err
		}
		// A dataset's own row type would need its name.
		if j.manager.find(catalog.Name{Schema: name.Schema, Object: name.Name}) == nil && (found == nil || fits(found)) {
			return name, found, nil
		}
		name.Name = stem + "_" + strconv.Itoa(attempt)
	}
}

func (j *job) createType(kind string, name source.TypeName, definition string) error {
	return j.exec("CREATE SCHEMA IF NOT EXISTS " + quoteName(name.Schema) + "; CREATE " + kind + " " + qualifiedType(name) + " AS " + definition +
		"; COMMENT ON " + kind + " " + qualifiedType(name) + " IS " + quoteText(carriedComment))
}

func common(labels, others []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !slices.Contains(others, label) })
}

// carryEnum returns an enum that has the source's labels in their order, and perhaps others, or its array.
func (j *job) carryEnum(e *source.Enum, isArray bool) (*types.Type, error) {
	name, found, err := j.findType(e.TypeName, func(t *localType) bool {
		shared := common(t.Labels, e.Labels)
		return t.Labels != nil && slices.Equal(shared, common(e.Labels, t.Labels)) && (t.Comment == carriedComment || len(shared) == len(e.Labels))
	})
	if err == nil && found == nil {
		err = j.createType("TYPE", name, "ENUM ("+list(e.Labels, quoteText)+")")
	}
	for i := 0; err == nil && found != nil && i < len(e.Labels); i++ {
		place := " BEFORE " + quoteText(found.Labels[0])
		if i > 0 {
			place = " AFTER " + quoteText(e.Labels[i-1])
		}
		if !slices.Contains(found.Labels, e.Labels[i]) {
			err = j.exec("ALTER TYPE " + qualifiedType(name) + " ADD VALUE " + quoteText(e.Labels[i]) + place)
		}
	}
	if err != nil {
		return nil, err
	}
	columns, err := describeQuery(j.Session, "SELECT NULL::"+qualifiedType(name))
	if err != nil {
		return nil, err
	} else if isArray {
		return columns[0].Type.Array, nil
	}
	return columns[0].Type, nil
}

func (j *job) carryDomain(c *source.Column) (*source.TypeName, error) {
	name, found, err := j.findType(*c.Domain, func(t *localType) bool { return t.Comment == carriedComment && t.Base == c.Type.OID && t.Mod == c.Mod })
	if err == nil && found == nil {
		err = j.createType("DOMAIN", name, j.manager.engine.TypeSQL(c.Type, c.Mod))
	}
	return &name, err
}

// dropUnusedTypes removes the carried types on which nothing depends any more. A domain may hold an enum, and so goes first.
func (m *Manager) dropUnusedTypes(ctx context.Context) {
	m.defining.Lock()
	defer m.defining.Unlock()
	err := m.maintain(func(s engine.Maintainer) error {
		return s.Exec(ctx, `DO $$DECLARE name text; BEGIN
			FOR name IN SELECT oid::regtype::text FROM pg_type WHERE typtype IN ('d', 'e') AND obj_description(oid, 'pg_type') = `+quoteText(carriedComment)+` ORDER BY typtype LOOP
				BEGIN EXECUTE 'DROP TYPE ' || name; EXCEPTION WHEN dependent_objects_still_exist THEN END;
			END LOOP; END$$`)
	})
	if err != nil && ctx.Err() == nil {
		m.log.Warn().Str("error", describe(err)).Msg("could not drop the types of datasets that are gone")
	}
}
