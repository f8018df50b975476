package mathfn

import (
	"math/big"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	lsn, numeric := types.LSN, types.Numeric
	distance := function.Pure2("pg_lsn_mi", lsn, lsn, numeric, func(x, y int64) (number, error) { return logOffset(x).Sub(logOffset(y)), nil }).As("-")
	function.Register(distance, distance.Alias("pg_wal_lsn_diff"),
		function.Pure1("pg_lsn", numeric, lsn, logPosition),
		function.Pure2("pg_lsn_pli", lsn, numeric, lsn, logPositionPlus).As("+"),
		function.Pure2("numeric_pl_pg_lsn", numeric, lsn, lsn, func(n number, x int64) (int64, error) { return logPositionPlus(x, n) }).As("+"),
		function.Pure2("pg_lsn_mii", lsn, numeric, lsn, logPositionMinus).As("-"),
	)
}

func logOffset(position int64) number {
	return number{Coefficient: new(big.Int).SetUint64(types.ToUint64(position))}
}

func logPositionPlus(position int64, n number) (int64, error) {
	if n.Class == decimal.NaN {
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot add NaN to pg_lsn")
	}
	return logPosition(logOffset(position).Add(n))
}

func logPositionMinus(position int64, n number) (int64, error) {
	if n.Class == decimal.NaN {
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot subtract NaN from pg_lsn")
	}
	return logPosition(logOffset(position).Sub(n))
}

func logPosition(n number) (int64, error) {
	if n.Class == decimal.NaN {
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert NaN to pg_lsn")
	} else if n.IsInfinite() {
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert infinity to pg_lsn")
	}
	whole := n.Round(0, decimal.HalfAwayFromZero).Coefficient
	if !whole.IsUint64() {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "pg_lsn out of range")
	}
	return types.FromUint64(whole.Uint64()), nil
}
