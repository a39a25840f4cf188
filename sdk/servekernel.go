package sdk

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpx/gpx/sdk/internal/doorbell"
	"github.com/gpx/gpx/sdk/internal/frame"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// InProcess returns the sum of kernels that run in this process, each over all dim regressors.
// It is for tests and benchmarks; change Options, Columns or Products to build other expressions.
func InProcess(dim int, kernels ...Kernel) KernelExpr {
	e := KernelExpr{Dim: dim}
	for i, k := range kernels {
		s := &server{components: []Component{k}}
		term := Term{Info: k.Describe(), Address: doorbell.Local(s.newKernelHandler)}
		term.Info.Kind = KindKernel
		for column := range dim {
			term.Columns = append(term.Columns, column)
		}
		e.Terms, e.Products = append(e.Terms, term), append(e.Products, []int{i})
	}
	return e
}

// kernelHandler answers the requests of one caller, for one term.
type kernelHandler struct {
	components []Component
	kernel     Kernel
	request    BindRequest
	covariance Covariance
}

func (s *server) newKernelHandler() doorbell.Handler {
	return (&kernelHandler{components: s.components}).handle
}

func (h *kernelHandler) handle(slot doorbell.Slot) (err error) {
	defer wire.Recover(&err)
	switch frame.OpOf(slot) {
	case frame.OpOpen:
		return h.open(slot)
	case frame.OpBind:
		h.request.Params.Values = slices.Clone(frame.ReadBind(slot))
		h.covariance, err = h.kernel.Bind(context.Background(), h.request)
		return err
	case frame.OpEvaluate:
		h.evaluate(frame.ReadEvaluation(slot))
	case frame.OpPullback:
		h.pullback(frame.ReadPullback(slot))
	case frame.OpFeatures:
		return h.features(slot)
	case frame.OpExpect:
		return h.expect(slot)
	default:
		return &wire.Failure{
			Code:    wire.Unsupported,
			Message: fmt.Sprintf("unknown request %d; rebuild the plugin with a newer SDK", frame.OpOf(slot)),
		}
	}
	return nil
}

func (h *kernelHandler) open(slot doorbell.Slot) (err error) {
	var req pb.OpenRequest
	if err := frame.Decode(slot, &req); err != nil {
		return err
	}
	if f, absent := lookup[MeanFunction](h.components, req.GetComponent()); absent == nil {
		h.kernel = meanKernel{f}
	} else if h.kernel, err = lookup[Kernel](h.components, req.GetComponent()); err != nil {
		return err
	}
	h.request = BindRequest{
		Options: each(req.GetOptions(), decodeSetting),
		Params:  DefaultParams(h.kernel.Describe().Parameters, int(req.GetDim())),
	}
	return nil
}

func (h *kernelHandler) evaluate(e frame.Evaluation) {
	if len(e.Block.Data) > 0 {
		h.covariance.Block(e.Block, e.X, e.Z)
	}
	if len(e.Diagonal) > 0 {
		h.covariance.Diagonal(e.Diagonal, e.X)
	}
	at := 0
	for i, count := range e.Counts {
		end := at + int(count)
		if end > at {
			h.covariance.Block(e.OwnRows.Slice(0, 1, at, end), e.X.RowRange(i, i+1), e.Own.RowRange(at, end))
		}
		at = end
	}
}

func (h *kernelHandler) pullback(p frame.Pullback) {
	clear(p.Results)
	params := h.request.Params
	params.Values = p.Params
	if len(p.Weights.Data) > 0 {
		h.covariance.Pullback(PullbackRequest{X: p.X, Z: p.Z, Weights: p.Weights, Params: params, Points: p.Points})
	}
	if len(p.DiagonalWeights) > 0 {
		h.covariance.DiagonalPullback(params, p.X, p.DiagonalWeights)
	}
}

func (h *kernelHandler) features(slot doorbell.Slot) error {
	featurer, ok := h.covariance.(Featurer)
	if !ok {
		return fmt.Errorf("%T has no Features method", h.covariance)
	}
	var req pb.FeaturesRequest
	if err := frame.Decode(slot, &req); err != nil {
		return err
	}
	return frame.Encode(slot, frame.OpFeatures, encodeBasis(featurer.Features(decodeFeaturesRequest(&req))))
}

func (h *kernelHandler) expect(slot doorbell.Slot) error {
	expecter, ok := h.kernel.(Expecter)
	if !ok {
		return fmt.Errorf("%T has no Expect method", h.kernel)
	}
	var req pb.ExpectRequest
	if err := frame.Decode(slot, &req); err != nil {
		return err
	}
	first, second := decodeUncertainBlock(req.GetFirst()), decodeUncertainBlock(req.GetSecond())
	answer, err := expecter.Expect(context.Background(), ExpectRequest{h.request.Options, first, second})
	if err != nil {
		return err
	}
	return frame.Encode(slot, frame.OpExpect, encodeExpectations(answer))
}
