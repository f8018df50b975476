package deparse

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/types"
)

// OperatorUse is a symbol with the types of its operands, as they are before any conversion.
type OperatorUse struct {
	symbol string
	args   [2]*types.Type
}

// OperatorUseOf takes one operand or two.
func OperatorUseOf(symbol string, args ...*types.Type) OperatorUse {
	use := OperatorUse{symbol: symbol}
	for i, t := range args {
		if t != nil {
			use.args[i] = t.Base()
		}
	}
	return use
}

func member(kind form.Kind, def *function.Def) form.Piece {
	return form.Piece{Kind: kind, Extension: extension.OfFunction(def).Name}
}

// operatorName returns a symbol as it is printed over operands of some types.
func (d *deparser) operatorName(symbol string, args ...*types.Type) form.Piece {
	piece := form.Piece{}
	if def := d.MemberOperators[OperatorUseOf(symbol, args...)]; def != nil {
		piece = member(form.MemberOperator, def)
	}
	piece.Text = symbol
	return piece
}

// memberQualifier returns what may have to precede the name in a call of an extension's function.
func (d *deparser) memberQualifier(call *pg_query.FuncCall) form.Form {
	def := d.MemberCalls[call]
	if def == nil {
		return nil
	}
	piece := member(form.MemberQualifier, def)
	piece.Flag = extension.IsShadowed(def)
	return form.Form{piece}
}
