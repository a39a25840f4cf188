package plugins_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

func TestAFailedStartIsTriedOnceMore(t *testing.T) {
	p := install(t)
	p.plan("fail")
	s := open(t, p)
	if kernels, err := s.Available(t.Context(), sdk.KindKernel); err != nil || len(kernels) != 1 {
		t.Errorf("after one failure: %v, %v", kernels, err)
	}
	p.plan("fail", "fail")
	_, err := s.Term(t.Context(), "gauss", 1)
	if says(t, err, string(p), "ended before the handshake (exit status 3)"); !plugins.Died(err) {
		t.Error("a failed start passes for a refusal")
	}
	p.plan("fail")
	if _, err := s.Term(t.Context(), "gauss", 1); err != nil || len(p.starts()) != 6 {
		t.Errorf("%v after %d starts, want 6", err, len(p.starts()))
	}
}

func TestAFailedStartEndsASearchAndIsNotRemembered(t *testing.T) {
	p := install(t)
	p.plan("fail", "fail")
	s := open(t, p)
	if _, err := s.Available(t.Context(), sdk.KindKernel); !plugins.Died(err) {
		t.Errorf("a search goes on without the plugin: %v", err)
	}
	if _, _, err := s.Find(t.Context(), sdk.KindKernel, "gauss"); !plugins.Died(err) {
		t.Errorf("its kernel is merely unknown: %v", err)
	}
	if _, err := s.Available(t.Context(), sdk.KindSeries); err != nil {
		t.Errorf("it ends a search of another kind: %v", err)
	}
	for range 2 {
		if kernels := open(t, p).Components(sdk.KindKernel); len(kernels) != 1 || len(p.starts()) != 3 {
			t.Errorf("a later session has %v after %d starts, want 3", kernels, len(p.starts()))
		}
	}
}

func TestASilentFileIsWaitedForOnlyByThoseWhoNeedIt(t *testing.T) {
	p := install(t)
	p.plan("hang", "hang")
	says(t, errors.New(open(t, p).Files()[0].Problem), "did not answer")
	s := open(t, p)
	if len(p.starts()) != 2 {
		t.Errorf("%d starts, want 2", len(p.starts()))
	}
	if kernels, err := s.Available(t.Context(), sdk.KindKernel); err != nil || len(kernels) != 1 {
		t.Errorf("a search believes the cache: %v, %v", kernels, err)
	}
}

func TestNoLaterFileStandsInForOneThatFails(t *testing.T) {
	for _, c := range []struct {
		why, name  string
		onceWorked bool
		blocks     bool
	}{
		{"it is named after the kernel", "gpx-kernel-gauss", false, true},
		{"it is named as the later file", "gpx-kernel-pair", false, true},
		{"it once served the kernel", "gpx-kernel-mine", true, true},
		{"it is a stranger", "gpx-kernel-mine", false, false},
	} {
		t.Run(c.why, func(t *testing.T) {
			later, first := install(t), link(t.TempDir(), c.name)
			if c.onceWorked {
				open(t, first)
				check(os.Remove(string(first)))
				check(os.WriteFile(string(first), []byte("damaged"), 0o777))
			}
			first.plan("fail", "fail")
			_, file, err := open(t, first, later).Find(t.Context(), sdk.KindKernel, "gauss")
			if plugins.Died(err) != c.blocks || !c.blocks && file.Path != string(later) {
				t.Errorf("found in %q, %v", file.Path, err)
			}
		})
	}
}

func TestProtocol1IsRefused(t *testing.T) {
	p := install(t)
	p.plan("old", "old")
	_, err := open(t, p).Term(t.Context(), "gauss", 1)
	says(t, err, "speaks protocol version 1, and this gpx speaks 2; rebuild it")
}

func TestAScriptMayBeSlowToStart(t *testing.T) {
	p := install(t)
	script := plugin(filepath.Join(t.TempDir(), "gpx-kernel-script"))
	check(os.WriteFile(string(script), fmt.Appendf(nil, "#!/bin/sh\nsleep 5.2\nexec '%s'\n", p), 0o777))
	if file := open(t, script).Files()[0]; file.Problem != "" {
		t.Error(file.Problem)
	}
}

func TestAnotherProgramsGoPluginSettingsAreNotInherited(t *testing.T) {
	p := install(t)
	t.Setenv("PLUGIN_MULTIPLEX_GRPC", "true")
	t.Setenv("PLUGIN_CLIENT_CERT", "theirs")
	t.Setenv("PLUGIN_UNIX_SOCKET_GROUP", "no such group")
	t.Setenv("PLUGIN_UNIX_SOCKET_DIR", "/no such folder")
	t.Setenv("PLUGIN_PROTOCOL_VERSIONS", "7")
	if _, err := open(t, p).Term(t.Context(), "gauss", 1); err != nil {
		t.Error(err)
	}
}

func TestACancelledStartIsNoFailureOfThePlugin(t *testing.T) {
	p := install(t)
	s := open(t, p)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Term(ctx, "gauss", 1); !errors.Is(err, context.Canceled) || plugins.Died(err) {
		t.Errorf("got %v, want the context's error", err)
	}
	if _, err := s.Term(t.Context(), "gauss", 1); err != nil {
		t.Error(err)
	}
}
