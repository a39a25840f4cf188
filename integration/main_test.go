// Package integration tests the shipped plugins together, through their real processes.
package integration

import (
	"testing"

	host "github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/internal/testbin"
)

func plugins(t testing.TB) *host.Session { return testbin.Plugins(t) }
