package flightsql

import (
	"context"
	"runtime/debug"
	"slices"

	"google.golang.org/grpc"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/sql/pgerror"
)

// register has each request admitted first, and then served by a method of its call.
// The generated handlers alone would read a message of up to maxMessageBytes from any stranger.
func (s *service) register(server *grpc.Server) {
	desc := pb.FlightService_ServiceDesc
	desc.Methods, desc.Streams = slices.Clone(desc.Methods), slices.Clone(desc.Streams)
	for i, method := range desc.Methods {
		desc.Methods[i].Handler = func(_ any, ctx context.Context, read func(any) error, interceptor grpc.UnaryServerInterceptor) (_ any, err error) {
			defer s.finish(ctx, &err)
			c, err := s.admit(ctx)
			if err != nil {
				return nil, err
			}
			return method.Handler(c, ctx, read, interceptor)
		}
	}
	for i, method := range desc.Streams {
		desc.Streams[i].Handler = func(_ any, stream grpc.ServerStream) (err error) {
			defer s.finish(stream.Context(), &err)
			c, err := s.admit(stream.Context())
			if err != nil {
				return err
			}
			return method.Handler(c, stream)
		}
	}
	server.RegisterService(&desc, s)
}

// finish turns a panic or an error into a status. It must be deferred directly.
func (s *service) finish(ctx context.Context, err *error) {
	if r := recover(); r != nil {
		s.Log.Error().Msgf("a Flight call panicked: %v\n%s", r, debug.Stack())
		*err = pgerror.Internal("the call failed unexpectedly")
	}
	if *err != nil {
		*err = toStatus(ctx, *err)
	}
}
