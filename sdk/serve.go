package sdk

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk/internal/doorbell"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// Serve makes this program a plugin that offers the components, and does not return.
// Started with the argument --debug, it waits for a host to attach instead of being started by one.
func Serve(components ...Component) {
	OwnProcess()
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
		sameName := func(i Info) bool { return strings.EqualFold(i.Name, info.Name) }
		if slices.ContainsFunc(s.description.Components, sameName) {
			return fmt.Errorf("two components are named %q", info.Name)
		}
		s.description.Components = append(s.description.Components, info)
	}
	return wire.Serve(slices.Contains(os.Args[1:], "--debug"), s.routes(), func(dir string) error {
		s.description.Address = doorbell.Address(dir)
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
		info.Kind, info.Offers = KindSimulator, offers(c, info.Offers)
	case SeriesModel:
		info.Kind, info.Offers = KindSeries, offers(c, info.Offers)
	case MeanFunction:
		info.Kind = KindMean
	default:
		return info, fmt.Errorf("%q (%T) implements none of the five interfaces", info.Name, c)
	}
	if err := info.check(); err != nil {
		return info, fmt.Errorf("%s %q: %w", info.Kind, info.Name, err)
	}
	return info, nil
}

// offers adds the capabilities that a component implements to those it declares.
func offers(c Component, declared []Capability) []Capability {
	all := slices.Clone(declared)
	add := func(capability Capability, implemented bool) {
		if implemented && !slices.Contains(all, capability) {
			all = append(all, capability)
		}
	}
	_, predicts := c.(SeriesPredictor)
	_, samples := c.(SeriesSampler)
	_, bootstraps := c.(SeriesBootstrapper)
	_, decomposes := c.(SeriesDecomposer)
	_, findsPeriods := c.(PeriodFinder)
	_, smooths := c.(SignalSmoother)
	_, tallies := c.(Tallier)
	add(Tallies, tallies)
	add(Predicts, predicts)
	add(Samples, samples)
	add(Bootstraps, bootstraps)
	add(Decomposes, decomposes)
	add(FindsPeriods, findsPeriods)
	add(Smooths, smooths)
	return all
}

type server struct {
	components  []Component
	description Description
}

func (s *server) routes() []wire.Route {
	return []wire.Route{
		wire.Handle(s.describe),
		route(s, decodeSizeRequest, Sizer.Size, encodeSizeResponse),
		route(s, decodeFitRequest, Approximation.Fit, encodeFitResponse),
		wire.Handle(s.simulate),
		route(s, decodeTallyRequest, Tallier.Tally, encodeTallyResponse),
		route(s, decodeFitSeriesRequest, SeriesModel.FitSeries, encodeFitSeriesResponse),
		route(s, decodeForecastRequest, SeriesModel.Forecast, encodeForecastResponse),
		route(s, decodePredictRequest, SeriesPredictor.Predict, encodePredictResponse),
		route(s, decodeSampleRequest, SeriesSampler.Sample, encodeSampleResponse),
		route(s, decodeBootstrapRequest, SeriesBootstrapper.Bootstrap, encodeBootstrapResponse),
		route(s, decodeDecomposeRequest, SeriesDecomposer.Decompose, encodeDecomposeResponse),
		route(s, decodeFindPeriodRequest, PeriodFinder.FindPeriod, encodeFindPeriodResponse),
		route(s, decodeSmoothRequest, SignalSmoother.Smooth, encodeSmoothResponse),
	}
}

func (s *server) describe(
	context.Context, *pb.DescribeRequest, func(*pb.DescribeResponse) error,
) (*pb.DescribeResponse, error) {
	return encodeDescription(s.description), nil
}

func (s *server) simulate(
	ctx context.Context, req *pb.SimulateRequest, emit func(*pb.SimulateResponse) error,
) (*pb.SimulateResponse, error) {
	simulator, err := lookup[Simulator](s.components, req.GetComponent())
	if err != nil {
		return nil, err
	}
	job, kept, err := decodeKept(req)
	if err != nil {
		return nil, err
	}
	result, err := simulator.Simulate(ctx, job, func(b Block) error {
		return emit(&pb.SimulateResponse{Block: encodeBlock(b)})
	})
	resp := encodeSimulateResponse(result)
	resp.PosteriorsKept = kept
	return resp, err
}

// route serves a call that has one result by a method of the interface C.
func route[C, In, Out any, Req wire.Request, Resp wire.Response](
	s *server, decode func(Req) In, method func(C, context.Context, In) (Out, error), encode func(Out) Resp,
) wire.Route {
	return wire.Handle(func(ctx context.Context, req Req, _ func(Resp) error) (resp Resp, err error) {
		c, err := lookup[C](s.components, req.GetComponent())
		if err != nil {
			return resp, err
		}
		result, err := method(c, ctx, decode(req))
		return encode(result), err
	})
}

// lookup finds the component with this name that implements C.
func lookup[C any](components []Component, name string) (none C, err error) {
	for _, c := range components {
		if found, ok := c.(C); ok && c.Describe().Name == name {
			return found, nil
		}
	}
	return none, &wire.Failure{
		Code:    wire.Unsupported,
		Message: fmt.Sprintf("%q does not implement %v", name, reflect.TypeFor[C]()),
	}
}
