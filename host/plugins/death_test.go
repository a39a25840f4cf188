package plugins_test

import (
	"errors"
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

func TestADeadProcessIsNeverHandedOut(t *testing.T) {
	p := install(t)
	s := open(t, p)
	for range 10 {
		if err := ring(t.Context(), s, must(s.Term(t.Context(), "gauss", 1))); err != nil {
			t.Fatal(err)
		}
		check(syscall.Kill(p.pid(), syscall.SIGKILL))
	}
}

func TestRetry(t *testing.T) {
	p := install(t)
	s := open(t, p)
	for _, c := range []struct{ deaths, runs int }{{0, 1}, {1, 2}, {2, 2}} {
		runs := 0
		err := s.Retry(t.Context(), func() error {
			term := must(s.Term(t.Context(), "gauss", 1))
			if runs++; runs <= c.deaths {
				check(syscall.Kill(p.pid(), syscall.SIGKILL))
			}
			return ring(t.Context(), s, term)
		})
		if runs != c.runs || (err != nil) != (c.deaths == 2) || plugins.Died(err) != (c.deaths == 2) {
			t.Errorf("%d deaths: %d runs, %v", c.deaths, runs, err)
		}
	}
}

// The refusal has the words of a death, which must not make it one.
func TestARefusalIsNotRepeated(t *testing.T) {
	s := open(t, install(t))
	runs := 0
	err := s.Retry(t.Context(), func() error {
		runs++
		relay := must(s.Connect(t.Context(), sdk.KindApproximation, "relay"))
		_, err := relay.Fit(t.Context(), sdk.FitRequest{})
		return s.Explain(t.Context(), relay.Info, err)
	})
	says(t, err, `approximation "relay" (plugin gpx-kernel-pair 1.0): the plant stopped answering`)
	if runs != 1 || plugins.Died(err) {
		t.Errorf("%d runs, Died %t", runs, plugins.Died(err))
	}
}

func TestTheHostsOwnErrorIsNotBlamedOnAPlugin(t *testing.T) {
	s := open(t, install(t))
	err := s.Explain(t.Context(), sdk.Info{}, io.ErrUnexpectedEOF)
	if err != io.ErrUnexpectedEOF { //nolint:errorlint // It must not be wrapped.
		t.Error(err)
	}
}

func TestAKernelsDeathIsToldThroughItsCaller(t *testing.T) {
	p := install(t)
	s, other := open(t, p), open(t, p)
	relay := must(other.Connect(t.Context(), sdk.KindApproximation, "relay"))
	for _, replaced := range []bool{false, true} {
		term := must(s.Term(t.Context(), "gauss", 1))
		check(syscall.Kill(p.pid(), syscall.SIGKILL))
		_, err := relay.Fit(t.Context(), sdk.FitRequest{Kernel: alone(term)})
		if replaced {
			must(s.Term(t.Context(), "gauss", 1))
		}
		err = s.Explain(t.Context(), relay.Info, err)
		says(t, err, `kernel "gauss" (plugin gpx-kernel-pair 1.0): it died in mid-call (signal: killed)`)
		if !plugins.Died(err) {
			t.Errorf("replaced %t: it passes for a refusal", replaced)
		}
	}
}

func TestACallToAStoppedPluginEndsAsItsDeath(t *testing.T) {
	p := install(t)
	s := open(t, p)
	term := must(s.Term(t.Context(), "gauss", 1))
	check(syscall.Kill(p.pid(), syscall.SIGSTOP))
	var err error
	for err == nil { // The signal takes a moment to reach every thread.
		err = ring(t.Context(), s, term)
	}
	if says(t, err, "a signal stopped it"); !plugins.Died(err) {
		t.Error("it passes for a refusal")
	}
	if err := ring(t.Context(), s, must(s.Term(t.Context(), "gauss", 1))); err != nil {
		t.Error(err)
	}
}

func TestCloseEndsAStoppedPlugin(t *testing.T) {
	p := install(t)
	s := open(t, p)
	must(s.Term(t.Context(), "gauss", 1))
	check(syscall.Kill(p.pid(), syscall.SIGSTOP))
	s.Close()
	for syscall.Kill(p.pid(), 0) == nil {
		time.Sleep(time.Millisecond)
	}
	_, err := s.Term(t.Context(), "gauss", 1)
	says(t, err, "closed")
}

func TestCloseEndsAStart(t *testing.T) {
	p := install(t)
	s := open(t, p)
	p.plan("hang", "hang")
	go func() {
		for len(p.starts()) < 2 {
			time.Sleep(time.Millisecond)
		}
		s.Close()
	}()
	_, err := s.Term(t.Context(), "gauss", 1)
	if _, failed := errors.AsType[*plugins.StartError](err); failed {
		t.Errorf("Close waited for the time limit: %v", err)
	}
	says(t, err, "closed")
}
