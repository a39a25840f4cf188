package sdk

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/gpx/gpx/sdk/internal/recent"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// This file spares a short simulation the sending of its posteriors, which are most of the request.

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint returns a hash of all the numbers in some posteriors. It differs from process to process.
func Fingerprint(posteriors ...Posterior) uint64 {
	var h maphash.Hash
	h.SetSeed(fingerprintSeed)
	add := func(values []float64) {
		maphash.WriteComparable(&h, len(values))
		_, _ = h.Write(wire.Bytes(values)) // It never fails.
	}
	for _, p := range posteriors {
		add(p.Params)
		add(p.Mean)
		add([]float64{p.Noise, p.Jitter, float64(p.Inducing.Rows), float64(p.Inducing.Stride), float64(p.Root.Stride)})
		add(p.Inducing.Data)
		add(p.Root.Data)
	}
	return h.Sum64()
}

// keptBy names posteriors that a plugin has said it keeps.
type keptBy struct {
	conn wire.Conn
	key  uint64
}

// streamKept is the host's side of a simulation. It sends the posteriors unless the plugin has them.
func (r Remote) streamKept(ctx context.Context, req SimulateRequest, each func(*pb.SimulateResponse) error) error {
	kept := keptBy{r.Conn, Fingerprint(req.Posteriors...) | 1} // 0 means none.
	m := encodeSimulateRequest(req)
	m.PosteriorsKey = kept.key
	if _, known := recent.Get[struct{}](kept); known {
		posteriors := m.GetPosteriors()
		m.Posteriors, m.PosteriorsOmitted = nil, true
		err := wire.Stream(ctx, r.Conn, r.Info.Name, m, each)
		if failure, ok := errors.AsType[*wire.Failure](err); !ok || failure.Code != wire.Forgotten {
			return err
		}
		m.Posteriors, m.PosteriorsOmitted = posteriors, false
	}
	return wire.Stream(ctx, r.Conn, r.Info.Name, m, func(resp *pb.SimulateResponse) error {
		if resp.GetPosteriorsKept() {
			recent.Put(kept, struct{}{}, 0, 0)
		}
		return each(resp)
	})
}

// decodeKept is the plugin's side. A simulator gets copies of what is kept, since it may change its request.
func decodeKept(m *pb.SimulateRequest) (req SimulateRequest, kept bool, err error) {
	req = decodeSimulateRequest(m)
	if key := m.GetPosteriorsKey(); m.GetPosteriorsOmitted() {
		if req.Posteriors, kept = recent.Get[[]Posterior](key); !kept {
			return req, false, &wire.Failure{Code: wire.Forgotten, Message: "it no longer has the posteriors"}
		}
	} else if key != 0 {
		var numbers int
		for _, p := range req.Posteriors {
			numbers += len(p.Params) + len(p.Mean) + len(p.Inducing.Data) + len(p.Root.Data)
		}
		kept = recent.Put(key, req.Posteriors, 8*int64(numbers), req.Memory)
	}
	if kept {
		req.Posteriors = each(req.Posteriors, func(p Posterior) Posterior {
			p.Params, p.Mean = slices.Clone(p.Params), slices.Clone(p.Mean)
			p.Inducing.Data, p.Root.Data = slices.Clone(p.Inducing.Data), slices.Clone(p.Root.Data)
			return p
		})
	}
	return req, kept, nil
}
