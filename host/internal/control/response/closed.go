package response

import (
	"cmp"
	"context"
	"math"
)

// Controller returns the change of its input from the operating point, given the changes of its setpoint and of the
// measured output. It is called once in each row.
type Controller func(setpoint, measured float64) float64

// Trial is a test of a closed loop: steps at row 0 in the setpoint, and in a load that adds to the input.
type Trial struct {
	Input, Output  int
	Setpoint, Load float64
	Rows           int
	NewController  func() Controller
}

// Closed runs a trial on the nonlinear model, and returns the output and the controller's own output. Each is the
// operating point plus the difference from a run without the steps, so that a model that is not at rest has one too.
func (a *Analysis) Closed(ctx context.Context, trial Trial) (output, input Estimate, _ error) {
	p, quiet := newPools(2, trial.Rows), trial
	quiet.Setpoint, quiet.Load = 0, 0
	for _, b := range a.members {
		stepped, left := newClosed(b, trial, a.U[trial.Input]), newClosed(b, quiet, a.U[trial.Input])
		for t := range trial.Rows {
			err := cmp.Or(ctx.Err(), stepped.row(t))
			if err == nil && b.stability != Stable {
				err = left.row(t)
			}
			if err != nil {
				return output, input, err
			}
			for i := range b.Copies {
				y := a.Y[trial.Output] + stepped.measured[i] - left.measured[i]
				u := a.U[trial.Input] + stepped.moves[i][t] - left.moves[i][t]
				if !stepped.usable[i] || !left.usable[i] {
					y, u = math.NaN(), math.NaN()
				}
				p.add(b, i, t, []float64{y, u})
			}
		}
	}
	both := p.estimates()
	return both[0], both[1], nil
}

// closed is a member with a controller round each copy.
type closed struct {
	*member
	trial           Trial
	bias            float64
	controllers     []Controller
	start, measured []float64   // by copy: the output at the operating point, and its latest change
	moves           [][]float64 // by copy and row
}

func newClosed(b *member, trial Trial, bias float64) *closed {
	c := &closed{member: b.clone(), trial: trial, bias: bias, measured: make([]float64, b.Copies)}
	for i := range b.Copies {
		c.controllers = append(c.controllers, trial.NewController())
		c.moves = append(c.moves, make([]float64, trial.Rows))
		c.start = append(c.start, b.output(i)[trial.Output])
	}
	return c
}

// row measures with the input still at its last value, moves the input, and steps on.
func (c *closed) row(t int) error {
	c.feed(t, t-1)
	if err := c.step(c.Copies); err != nil {
		return err
	}
	for i, control := range c.controllers {
		c.measured[i] = c.output(i)[c.trial.Output] - c.start[i]
		move := control(c.trial.Setpoint, c.measured[i])
		if math.Abs(move) < farState*c.inputs[c.trial.Input].Spread() {
			c.moves[i][t] = move
		} else {
			c.usable[i] = false
		}
	}
	c.feed(t, t)
	return c.advance(c.Copies)
}

// feed sets the inputs that row t reads, of which those after the latest row are not yet known.
func (c *closed) feed(t, latest int) {
	for j, read := range c.Reads {
		if row := min(t-read.Lag, latest); read.Column == c.trial.Input && row >= 0 {
			for i, moves := range c.moves {
				c.v.Set(i, c.states+j, c.bias+c.trial.Load+moves[row])
			}
		}
	}
}
