package flightsql

import (
	"context"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"pimento/sql/pgerror"
)

const (
	sqlStateTrailer = "sqlstate"
	// maxErrorBytes keeps an error, once escaped, within the 8 kB of metadata that clients take.
	maxErrorBytes = 2000
)

// grpcCodes is by SQLSTATE, or else by its class.
var grpcCodes = map[pgerror.Code]codes.Code{
	"08": codes.InvalidArgument, "0A": codes.Unimplemented, "21": codes.InvalidArgument, "22": codes.InvalidArgument,
	"28": codes.Unauthenticated, "3B": codes.NotFound, "3D": codes.NotFound, "3F": codes.NotFound, "40": codes.Aborted, "42": codes.InvalidArgument,
	"53": codes.ResourceExhausted, "54": codes.ResourceExhausted, "57": codes.Unavailable, "58": codes.Internal, "XX": codes.Internal,
	"23505": codes.AlreadyExists, pgerror.DuplicateTable: codes.AlreadyExists, pgerror.UndefinedTable: codes.NotFound,
	pgerror.InsufficientPrivilege: codes.PermissionDenied, pgerror.ReadOnlySQLTransaction: codes.PermissionDenied,
	pgerror.QueryCanceled: codes.Canceled,
}

func toStatus(ctx context.Context, err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	} else if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	e := pgerror.From(err)
	code, ok := grpcCodes[e.Code]
	if !ok {
		if code, ok = grpcCodes[e.Code[:2]]; !ok {
			code = codes.FailedPrecondition
		}
	}
	message := clip(e.Message) + " (SQLSTATE " + string(e.Code) + ")"
	for _, part := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
		if part[1] != "" && len(message)+len(part[1]) < maxErrorBytes {
			message += "\n" + part[0] + ": " + part[1]
		}
	}
	_ = grpc.SetTrailer(ctx, metadata.Pairs(sqlStateTrailer, string(e.Code))) // the client may be gone
	return status.Error(code, message)
}

func clip(text string) string {
	if len(text) <= maxErrorBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxErrorBytes], "") + "..."
}

func badRequest(format string, args ...any) error {
	return pgerror.New(pgerror.ProtocolViolation, format, args...)
}
