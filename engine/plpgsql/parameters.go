package plpgsql

import (
	"cmp"
	"strconv"
	"strings"

	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// parameters declares the variables that a body starts with. Those of the parameters take the first slots.
func (p *parser) parameters() {
	fn := p.fn
	p.enter(fn.Name, false)
	for i, param := range fn.Parameters {
		t := standIn(fn.Types[i])
		if isPseudo(t) {
			p.check(pgerror.New(pgerror.FeatureNotSupported, "PL/pgSQL functions cannot accept type %s", t))
		}
		v := p.declare("$"+strconv.Itoa(i+1), plain(t))
		if v.name = cmp.Or(param.Name, v.name); param.Name != "" {
			if p.scope.declares(param.Name) {
				p.check(pgerror.New(pgerror.InvalidFunctionDefinition, `parameter name "%s" used more than once`, param.Name))
			}
			p.alias(param.Name, v)
		}
		if param.Mode.IsOutput() {
			fn.outputs = append(fn.outputs, v)
		}
	}
	switch result := standIn(fn.Returns); {
	case result == types.Trigger:
		p.triggerVariables()
	case isPseudo(result) && result != types.Void:
		p.check(pgerror.New(pgerror.FeatureNotSupported, "PL/pgSQL functions cannot return type %s", result))
	case fn.outputs == nil && isPolymorphic(types.ByOID(uint32(fn.Result))):
		p.declare("$0", plain(result))
	}
	fn.found = p.declare("found", plain(types.Bool))
}

func isPseudo(t *types.Type) bool {
	return t.Category == types.CategoryPseudo && !t.IsRecord() && t.Element == nil
}

func isPolymorphic(t *types.Type) bool {
	return t != nil && t != types.Any && t.Category == types.CategoryPseudo && strings.HasPrefix(t.Name, "any")
}

// standIn returns a type with which to check a body in which t may be polymorphic.
func standIn(t *types.Type) *types.Type {
	if isPolymorphic(t) {
		return types.Int4
	}
	return t
}

func (p *parser) triggerVariables() {
	if len(p.fn.Parameters) > 0 {
		p.check(pgerror.New(pgerror.InvalidFunctionDefinition, "trigger functions cannot have declared arguments").
			WithHint("The arguments of the trigger can be accessed through TG_NARGS and TG_ARGV instead."))
	}
	p.fn.newRow, p.fn.oldRow = p.declare("new", plain(types.Record)), p.declare("old", plain(types.Record))
	declare := func(name string, t *types.Type, value func(*routine.Trigger) vector.Value) {
		p.declare(name, plain(t)).ofTrigger = value
	}
	text := func(name string, t *types.Type, value func(*routine.Trigger) string) {
		declare(name, t, func(tg *routine.Trigger) vector.Value { return vector.StringValue(value(tg)) })
	}
	text("tg_name", types.Name, func(tg *routine.Trigger) string { return tg.Name })
	text("tg_when", types.Text, func(tg *routine.Trigger) string { return tg.When })
	text("tg_level", types.Text, func(tg *routine.Trigger) string { return tg.Level })
	text("tg_op", types.Text, func(tg *routine.Trigger) string { return tg.Operation })
	text("tg_relname", types.Name, func(tg *routine.Trigger) string { return tg.Table.Name })
	text("tg_table_name", types.Name, func(tg *routine.Trigger) string { return tg.Table.Name })
	text("tg_table_schema", types.Name, func(tg *routine.Trigger) string { return tg.Table.Schema })
	declare("tg_relid", types.OID, func(tg *routine.Trigger) vector.Value { return oidValue(uint32(tg.Table.OID)) })
	declare("tg_nargs", types.Int4, func(tg *routine.Trigger) vector.Value { return vector.ValueOf(vector.Int32, int32(len(tg.Arguments))) })
	declare("tg_argv", types.Text.Array, triggerArguments)
}

func oidValue(oid uint32) vector.Value { return vector.ValueOf(types.OID.Kind, int64(oid)) }

// triggerArguments is TG_ARGV, which counts from 0.
func triggerArguments(tg *routine.Trigger) vector.Value {
	if len(tg.Arguments) == 0 {
		return vector.Value{}
	}
	elements := vector.New(vector.Bytes)
	for _, arg := range tg.Arguments {
		elements.PushString(arg)
	}
	dims := []types.Dimension{{Length: int32(len(tg.Arguments))}}
	return bytesValue(types.AppendArray(nil, dims, elements, 0, elements.Len()))
}
