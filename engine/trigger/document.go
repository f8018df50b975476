package trigger

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// updateDocument is tsvector_update_trigger and its variant. The arguments name
// a tsvector column, a configuration or a column that has one, and the columns of text.
func updateDocument(env *types.Env, e *Event) (Row, error) {
	arguments := e.Trigger.Arguments
	if !e.Trigger.Type.Has(catalog.Before) || !e.Trigger.Type.Has(catalog.ForEachRow) || e.Operation == catalog.OnDelete {
		return nil, pgerror.New(pgerror.TriggerProtocolViolated, "tsvector_update_trigger: must be fired BEFORE each row's INSERT or UPDATE")
	} else if len(arguments) < 3 {
		return nil, pgerror.New(pgerror.TriggerProtocolViolated, "tsvector_update_trigger: arguments must be tsvector_field, ts_config, text_field1, ...")
	}
	target, err := e.place(arguments[0], "tsvector ", "tsvector", types.TSVector)
	if err != nil {
		return nil, err
	}
	configuration, err := e.configuration(env, arguments[1])
	if err != nil {
		return nil, err
	}
	var text []byte
	isStale := e.Operation == catalog.OnInsert
	for _, name := range arguments[2:] {
		at, err := e.place(name, "", "a character", types.Text, types.Varchar)
		if err != nil {
			return nil, err
		}
		text, isStale = append(append(text, e.New[at].Data...), ' '), isStale || slices.Contains(e.Assigned, e.Table.Columns[at].ID)
	}
	if !isStale {
		return e.New, nil
	}
	row := slices.Clone(e.New)
	row[target], err = expr.Evaluate(expr.Call(function.Find("to_tsvector", types.Regconfig, types.Text),
		expr.Const(types.Regconfig, configuration), expr.Const(types.Text, vector.Value{Kind: vector.Bytes, Data: text})), &expr.Scope{Env: env})
	return row, err
}

// place finds a column that must have one of some types. role and kind are for errors.
func (e *Event) place(name, role, kind string, allowed ...*types.Type) (int, error) {
	column := e.Table.Column(name)
	if column == nil {
		return 0, pgerror.New(pgerror.UndefinedColumn, `%scolumn "%s" does not exist`, role, name)
	} else if !slices.Contains(allowed, column.Type) {
		return 0, pgerror.New(pgerror.DatatypeMismatch, `column "%s" is not of %s type`, name, kind)
	}
	return e.Table.Position(column.ID), nil
}

func (e *Event) configuration(env *types.Env, name string) (vector.Value, error) {
	if e.Trigger.Function == catalog.UpdateDocument {
		if !strings.Contains(name, ".") { // or else search_path would decide what is stored
			return vector.Value{}, pgerror.New(pgerror.InvalidParameterValue, `text search configuration name "%s" must be schema-qualified`, name)
		}
		return types.Regconfig.Parse(env, name, types.NoMod)
	}
	at, err := e.place(name, "configuration ", "regconfig", types.Regconfig)
	if err != nil {
		return vector.Value{}, err
	} else if e.New[at].IsNull() {
		return vector.Value{}, pgerror.New(pgerror.NullValueNotAllowed, `configuration column "%s" must not be null`, name)
	}
	return e.New[at], nil
}
