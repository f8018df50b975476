package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxParams is the most parameters that the protocol can carry.
const maxParams = 65535

func (b *binder) param(n *pg_query.ParamRef) value {
	if b.Variables != nil {
		return b.numberedVariable(n)
	} else if b.AllowParams && n.Number > maxParams {
		fail(pgerror.New(pgerror.UndefinedParameter, "there is no parameter $%d", n.Number).At(n.Location).
			WithHint("A statement can have at most %d parameters. Pass a long list as one array.", maxParams))
	} else if !b.AllowParams || n.Number < 1 {
		failAt(n.Location, pgerror.UndefinedParameter, "there is no parameter $%d", n.Number)
	}
	s := b.statement
	for len(s.Params) < int(n.Number) {
		s.Params = append(s.Params, types.Unknown)
	}
	v := computed(&expr.Expr{Op: expr.OpParam, Type: s.Params[n.Number-1], Param: int(n.Number - 1)}, n.Location)
	if v.Type == types.Unknown {
		b.untypedParams = append(b.untypedParams, v)
	}
	return v
}

// inferParam types a use of a parameter in place, so that shorthand which repeats it sees the type.
func (b *binder) inferParam(v value, t *types.Type) {
	known := &b.statement.Params[v.Param]
	if *known != types.Unknown && *known != t {
		fail(pgerror.New(pgerror.AmbiguousParameter, "inconsistent types deduced for parameter $%d", v.Param+1).
			WithDetail("%s versus %s", *known, t).At(v.at))
	}
	*known, v.Type = t, t
}

func (b *binder) checkParams() {
	const message = "could not determine data type of parameter $%d"
	for _, v := range b.untypedParams {
		if v.Type != b.statement.Params[v.Param] {
			failAt(v.at, pgerror.AmbiguousParameter, message, v.Param+1)
		}
	}
	for i, t := range b.statement.Params {
		if t == types.Unknown {
			failAt(nowhere, pgerror.IndeterminateDatatype, message, i+1)
		}
	}
}
