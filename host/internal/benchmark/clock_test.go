package benchmark

import (
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

func TestTheTimeIncludesThePlugins(t *testing.T) {
	host := &job.Host{Global: job.Global{PluginDir: []string{testbin.Dir(t)}}, Stderr: io.Discard}
	used := func(who int) float64 {
		var u syscall.Rusage
		if err := syscall.Getrusage(who, &u); err != nil {
			t.Fatal(err)
		}
		return time.Duration(u.Utime.Nano() + u.Stime.Nano()).Seconds()
	}
	own, ended := -used(syscall.RUSAGE_SELF), -used(syscall.RUSAGE_CHILDREN)
	var running float64 // the time of the children that had ended while the kernel's plugin ran
	seconds, err := Timed(job.Env{Host: host}, func(env job.Env) error {
		session, err := env.Plugins(t.Context())
		if err == nil {
			_, err = session.Connect(t.Context(), sdk.KindKernel, "rbf")
		}
		running = ended + used(syscall.RUSAGE_CHILDREN)
		return err
	})
	own, ended = own+used(syscall.RUSAGE_SELF), ended+used(syscall.RUSAGE_CHILDREN)
	if err != nil || ended <= running || seconds <= own || seconds > own+ended+1e-6 {
		t.Errorf("got %g s (%v), of %g s here and %g s in plugins, %g s of it early", seconds, err, own, ended, running)
	}
}
