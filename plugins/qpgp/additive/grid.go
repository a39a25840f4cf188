package additive

import (
	"math"
	"slices"
)

const secondsInDay = 24 * 60 * 60

// grid lays points out by the wall clock, which habits follow. When the clocks go forward it has
// slots without a point, and when they go back a second point falls in a slot that is taken.
type grid struct {
	slots []int // of each point
	next  []int // the first slot that the points before each leave free; one more than slots
}

func newGrid(d Data, points int) grid {
	g := grid{slots: make([]int, points), next: make([]int, points+1)}
	shift := 0
	for i := range g.slots {
		if i > 1 && len(d.Times) > 0 && d.Offsets[i] != d.Offsets[i-1] {
			// Times that already keep to the wall clock, as days do, have a longer or shorter step here.
			step, change := d.Times[i]-d.Times[i-1], d.Offsets[i]-d.Offsets[i-1]
			if step == d.Times[i-1]-d.Times[i-2] && math.Mod(change, step) == 0 {
				shift += int(change / step)
			}
		}
		g.slots[i] = max(i+shift, 0)
		g.next[i+1] = max(g.next[i], g.slots[i]+1)
	}
	return g
}

// lead returns how many slots lie between an origin and a point from it on. A point whose slot has
// passed gets the first that has not.
func (g grid) lead(origin, point int) int { return max(g.slots[point]-g.next[origin], 0) }

// leads returns how many slots the points from an origin reach over.
func (g grid) leads(origin, horizon int) int { return max(g.next[origin+horizon]-g.next[origin], 1) }

// place returns the first value that falls in each slot, or NaN.
func (g grid) place(values []float64) []float64 {
	placed := slices.Repeat([]float64{math.NaN()}, g.next[len(values)])
	for i, v := range slices.Backward(values) {
		placed[g.slots[i]] = v
	}
	return placed
}

// points returns the point that stands for each of count slots: its first, or else that of the slot before.
func (g grid) points(count int) []int {
	points, i := make([]int, count), 0
	for slot := range points {
		for j := i + 1; j < len(g.slots) && g.slots[j] <= slot && g.slots[i] < slot; j++ {
			if g.slots[j] == slot {
				i = j
			}
		}
		points[slot] = i
	}
	return points
}
