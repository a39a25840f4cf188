package rollout

import "fmt"

// cacheBytes is the most retained memory that lanes which step together may read.
const cacheBytes = 8 << 20

// tooLarge reports a trajectory that does not fit even alone.
type tooLarge struct {
	rest         task
	step, points int
	need, limit  int64
}

func (e *tooLarge) Error() string {
	return fmt.Sprintf("trajectory %d has retained %d points by step %d and needs at least %.4g MiB to go on, "+
		"but the memory limit is %.4g MiB; allow more memory, retain fewer points (tcmc with a higher threshold), "+
		"or use the simulator pathwise or pimc",
		e.rest.first, e.points, e.step, float64(e.need)/(1<<20), float64(e.limit)/(1<<20))
}

// fit sheds lanes until the rest can take some more steps within the allowance. The others go on
// from here; those that are shed start the run again later, and emit only what is missing.
func (g *group) fit(step, steps int) error {
	for len(g.keepers) > 0 {
		need := g.bytes(0, g.count, steps)
		if need <= g.allowance {
			break
		}
		if err := g.flush(); err != nil {
			return err
		}
		if g.count == 1 {
			e := &tooLarge{rest: g.task, step: step, need: need + g.job.modelBytes(), limit: g.job.Memory}
			for _, k := range g.keepers {
				e.points = max(e.points, k.Retained(0))
			}
			return e
		}
		rest, kept := g.task, ceilDiv(g.count, 2)
		rest.first, rest.count = g.first+kept, g.count-kept
		g.shed = append(g.shed, rest)
		g.truncate(kept)
	}
	return nil
}

func (g *group) truncate(lanes int) {
	garbage := g.bytes(lanes, g.count, 0)
	for _, k := range g.keepers {
		k.Truncate(lanes)
	}
	g.count = lanes
	collect(garbage)
}

// cached returns the end of the lanes that can step together with lane from and stay in cache.
// They take a whole stride before the next lanes begin theirs.
func (g *group) cached(from int) int {
	var bytes int64
	for to := from; to < g.count; to++ {
		if bytes += g.bytes(to, to+1, 0); bytes > cacheBytes {
			return max(to, from+1)
		}
	}
	return g.count
}

func (g *group) bytes(from, to, steps int) (bytes int64) {
	for _, k := range g.keepers {
		for lane := from; lane < to; lane++ {
			bytes += k.Bytes(lane, steps)
		}
	}
	return bytes
}
