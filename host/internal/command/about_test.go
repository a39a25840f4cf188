package command

import (
	"runtime/debug"
	"testing"
)

func TestCommit(t *testing.T) {
	checkout := func(modified string) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Version: "v0.0.0-1"}, Settings: []debug.BuildSetting{
			{Key: "vcs.revision", Value: "f4d9182"}, {Key: "vcs.modified", Value: modified},
		}}
	}
	for _, c := range []struct {
		build *debug.BuildInfo
		want  string
	}{
		{checkout("false"), "f4d9182"},
		{checkout("true"), "f4d9182+dirty"},
		{&debug.BuildInfo{Main: debug.Module{Version: "v0.2.0", Sum: "h1:x"}}, "v0.2.0"},
		{&debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}, "unknown"},
		{nil, "unknown"},
	} {
		if got := commit(c.build); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
