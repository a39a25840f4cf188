package job

import (
	"errors"
	"sync"
)

// ErrHangup is the cause of a run's cancelled context when its terminal was lost. Unlike Ctrl-C, that
// does not say that the user wants work elsewhere, such as on a cluster, to end.
var ErrHangup = errors.New("the terminal was lost")

// Cleanups keeps an interrupted program from exiting while it has work to undo that would outlive it.
type Cleanups struct{ held sync.RWMutex }

// Hold makes Wait last until release is called.
func (c *Cleanups) Hold() (release func()) {
	c.held.RLock()
	return c.held.RUnlock
}

// Wait returns once nothing is held. It is for just before the exit: any later Hold blocks.
func (c *Cleanups) Wait() { c.held.Lock() }
