package sdk

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk/internal/doorbell"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/wire"
)

// Serve makes this program a plugin that offers the components, and does not return.
// Started with the argument --debug, it waits for a host to attach instead of being started by one.
func Serve(components ...Component) {
	linalg.UseInGonum()
	if err := serve(components); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(components []Component) error {
	s := &server{components: components}
	for _, c := range components {
		info, err := Describe(c)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.description.Components, func(i Info) bool { return strings.EqualFold(i.Name, info.Name) }) {
			return fmt.Errorf("two components are named %q", info.Name)
		}
		s.description.Components = append(s.description.Components, info)
	}
	return wire.Serve(slices.Contains(os.Args[1:], "--debug"), append(s.routes(), s.seriesRoutes()...), func(dir string) error {
		s.description.Address = filepath.Join(dir, "blocks")
		return doorbell.Listen(s.description.Address, s.newKernelHandler)
	})
}

// Describe returns a component's Info with its kind filled in, and checks the declarations.
func Describe(c Component) (Info, error) {
	info := c.Describe()
	switch c.(type) {
	case Kernel:
		info.Kind = KindKernel
	case Approximation:
		info.Kind = KindApproximation
	case Simulator:
		info.Kind = KindSimulator
	case SeriesModel:
		info.Kind, info.Offers = KindSeries, seriesOffers(c, info.Offers)
	default:
		return info, fmt.Errorf("%q (%T) implements none of the four interfaces", info.Name, c)
	}
	if err := info.check(); err != nil {
		return info, fmt.Errorf("%s %q: %w", info.Kind, info.Name, err)
	}
	return info, nil
}

type server struct {
	components  []Component
	description Description
}

func (s *server) routes() []wire.Route {
	return []wire.Route{
		describeCall.Handle(func(context.Context, string, wire.None, func(wire.None) error) (Description, error) {
			return s.description, nil
		}),
		sizeCall.Handle(func(ctx context.Context, name string, req SizeRequest, _ func(wire.None) error) (int64, error) {
			if sizer, ok := lookup[Sizer](s.components, name); ok {
				return sizer.Size(ctx, req)
			}
			return 0, nil
		}),
		route(s, fitCall, Approximation.Fit),
		simulateCall.Handle(func(ctx context.Context, name string, req SimulateRequest, emit func(Block) error) (SimulateResponse, error) {
			simulator, ok := lookup[Simulator](s.components, name)
			if !ok {
				return SimulateResponse{}, fmt.Errorf("%q is not a simulator", name)
			}
			return simulator.Simulate(ctx, req, emit)
		}),
	}
}

// route serves a call without events by a method of the interface C.
func route[C, Req, Resp any](s *server, call wire.Method[Req, wire.None, Resp], method func(C, context.Context, Req) (Resp, error)) wire.Route {
	return call.Handle(func(ctx context.Context, name string, req Req, _ func(wire.None) error) (resp Resp, err error) {
		c, ok := lookup[C](s.components, name)
		if !ok {
			return resp, fmt.Errorf("%q does not offer %s", name, call)
		}
		return method(c, ctx, req)
	})
}

// lookup finds the component with this name that implements C.
func lookup[C any](components []Component, name string) (found C, ok bool) {
	for _, c := range components {
		if found, ok = c.(C); ok && c.Describe().Name == name {
			return found, true
		}
	}
	return found, false
}
