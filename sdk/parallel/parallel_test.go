package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

var workerCounts = []int{0, 1, 2, 7}

func TestEachRunsEveryTaskOnce(t *testing.T) {
	for _, workers := range workerCounts {
		for _, n := range []int{0, 1, 100} {
			runs, busy := make([]int, n), make([]atomic.Bool, max(workers, 1))
			err := Each(t.Context(), workers, n, func(worker, task int) error {
				if busy[worker].Swap(true) {
					return errors.New("two calls share a worker")
				}
				defer busy[worker].Store(false)
				runtime.Gosched()
				runs[task]++
				return nil
			})
			if err != nil || !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
				t.Errorf("%d workers: runs %v, error %v", workers, runs, err)
			}
		}
	}
}

func TestOrderedGathersInOrderOnTheSameWorker(t *testing.T) {
	for _, workers := range workerCounts {
		held, secondDone := make([]int, max(workers, 1)), make(chan struct{})
		var gathered []int
		err := Ordered(t.Context(), workers, 50, func(worker, task int) error {
			if task == 1 {
				close(secondDone)
			} else if task == 0 && workers > 1 {
				<-secondDone
			}
			held[worker] = task
			return nil
		}, func(worker, _ int) { gathered = append(gathered, held[worker]) })
		if err != nil || len(slices.Compact(gathered)) != 50 || !slices.IsSorted(gathered) {
			t.Errorf("%d workers: gathered %v, error %v", workers, gathered, err)
		}
	}
}

func TestAFailureEndsTheWork(t *testing.T) {
	const failing = 5
	for _, workers := range workerCounts {
		for _, how := range []string{"error", "panic in do", "panic in gather"} {
			last := -1
			err := Ordered(t.Context(), workers, 1<<30, func(_, task int) error {
				switch {
				case task == failing && how == "error":
					return errors.New(how)
				case task == failing && how == "panic in do":
					panic(how)
				}
				return nil
			}, func(_, task int) {
				if task == failing {
					panic(how)
				}
				last = task
			})
			if err == nil || !strings.Contains(err.Error(), how) || last >= failing {
				t.Errorf("%d workers, %s: gathered up to %d, error %v", workers, how, last, err)
			}
		}
	}
}

func TestCancelling(t *testing.T) {
	for _, workers := range workerCounts {
		ctx, cancel := context.WithCancel(t.Context())
		err := Ordered(ctx, workers, 1<<30, func(_, task int) error {
			if task == 9 {
				cancel()
			}
			return nil
		}, func(_, _ int) {})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%d workers: %v", workers, err)
		}
	}
}
