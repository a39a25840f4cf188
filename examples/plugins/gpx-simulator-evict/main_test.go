package main

import (
	"testing"

	"github.com/gpx/gpx/sdk/plugintest"
)

// TestContract makes the checks of gpx plugin check, in this process.
func TestContract(t *testing.T) { plugintest.Test(t, evict) }
