package benchmark

import (
	"cmp"

	"github.com/gpx/gpx/host/internal/job"
)

// Timed runs work with plugins of its own, and returns the CPU seconds of gpx and of them. The system counts a
// plugin's time only when it has ended, and a fresh one has kept nothing from another method's work.
func Timed(env job.Env, work func(job.Env) error) (seconds float64, err error) {
	env.Host = &job.Host{Global: env.Global, Stdout: env.Stdout, Stderr: env.Stderr}
	env.LogLevel = cmp.Or(env.LogLevel, "error") // Every cell would repeat the notes on its data.
	start, err := cpuTime()
	if err != nil {
		return 0, err
	}
	err = work(env)
	env.Close()
	end, errClock := cpuTime()
	return (end - start).Seconds(), cmp.Or(err, errClock)
}
