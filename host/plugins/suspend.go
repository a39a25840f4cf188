package plugins

import (
	"sync"
	"time"
)

// groups holds the process group of each plugin of every session. The lock is held while they are suspended.
var groups = struct {
	sync.Mutex
	ids map[int]bool
}{ids: map[int]bool{}}

// Suspend stops every plugin that this process has started, and lets none start, until resume is called.
// Plugins have process groups of their own, which Ctrl-Z does not reach, so a program that is about to
// stop calls this. The package itself handles no signal. On Windows, running plugins go on.
func Suspend() (resume func()) {
	groups.Lock()
	stopGroups()
	return sync.OnceFunc(func() {
		continueGroups()
		groups.Unlock()
	})
}

// A plugin that someone else has stopped is given up after stopChecks checks in a row. Checks are counted,
// rather than time, since the host may have been stopped too, as when Slurm suspends a job.
const (
	stopChecks   = 12
	stopInterval = 250 * time.Millisecond
)

// watch kills the plugin if it stays stopped, since calls to it would never end.
func (c *child) watch() {
	for checks := 0; checks < stopChecks; {
		select {
		case <-c.life.Done():
			return
		case <-time.After(stopInterval):
		}
		groups.Lock()
		if checks++; !isStopped(c.cmd.Process.Pid) {
			checks = 0
		}
		groups.Unlock()
	}
	c.wasStopped.Store(true)
	c.release()
}
