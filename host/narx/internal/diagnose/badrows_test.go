package diagnose

import (
	"math"
	"slices"
	"testing"

	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestSoundLogsAreLeftAlone(t *testing.T) {
	const logs, rows = 420, 1000
	bad := 0
	for seed := range logs {
		for _, f := range Remove([]linalg.Matrix{testlog.OpenLoop(seed, rows)}, 1, true) {
			bad += f.To - f.From
			t.Logf("log %d: %+v", seed, f)
		}
	}
	if t.Logf("%d of %d rows were called bad", bad, logs*rows); bad > logs*rows/2000 {
		t.Fail()
	}
}

func TestFaultsAreFoundAndRemoved(t *testing.T) {
	for _, seed := range []int{1, 2, 3, 7, 8, 9, 14, 21, 24} {
		log := testlog.OpenLoop(seed, 1500)
		want := []Fault{
			{Kind: Spike, Column: 1, From: 1, To: 2, Value: 25},
			{Kind: Sentinel, Column: 1, From: 100, To: 300, Value: -9999},
			{Kind: Sentinel, Column: 0, From: 350, To: 351, Value: 999.9},
			{Kind: Spike, Column: 1, From: 400, To: 401, Value: log.At(400, 1) + 3},
			{Kind: Spike, Column: 1, From: 500, To: 502, Value: -12},
			{Kind: Frozen, Column: 1, From: 700, To: 900, Value: log.At(699, 1)},
			{Kind: Spike, Column: 1, From: 1499, To: 1500, Value: 40},
		}
		for _, f := range want {
			for row := f.From; row < f.To; row++ {
				log.Set(row, f.Column, f.Value)
			}
		}
		if got := Remove([]linalg.Matrix{log}, 1, true); !slices.Equal(got, want) {
			t.Errorf("log %d: got %+v", seed, got)
		}
		if !math.IsNaN(log.At(899, 1)) || math.IsNaN(log.At(900, 1)) {
			t.Errorf("log %d: the frozen stretch was not removed, or more was", seed)
		}
	}
}

func TestAJumpOrAPulseThatTheInputExplainsIsNoSpike(t *testing.T) {
	log := testlog.OpenLoop(7, 1000)
	for row := range log.Rows {
		log.Set(row, 0, float64(min(row%50, 1)))
		log.Set(row, 1, log.At(row, 1)/100+5*log.At(row, 0)+float64(3*(row/620)))
	}
	if got := Remove([]linalg.Matrix{log}, 1, true); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}
