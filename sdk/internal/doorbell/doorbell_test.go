package doorbell

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/gpx/gpx/sdk/wire"
)

func dial(ctx context.Context, t *testing.T, address string) Line {
	t.Helper()
	line, err := Dial(ctx, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(line.Close)
	return line
}

func listen(t *testing.T, newHandler func() Handler) string {
	t.Helper()
	address := newAddress(t)
	if err := Listen(address, newHandler); err != nil {
		t.Fatal(err)
	}
	return address
}

func call(line Line, request ...float64) error {
	if err := line.Reserve(len(request)); err != nil {
		return err
	}
	copy(line.Floats(), request)
	if err := line.Ring(); err != nil {
		return err
	}
	return line.Wait()
}

// bothWays runs a test over a socket and within the process.
func bothWays(t *testing.T, handle Handler, test func(*testing.T, Line)) {
	newHandler := func() Handler { return handle }
	t.Run("socket", func(t *testing.T) { test(t, dial(t.Context(), t, listen(t, newHandler))) })
	t.Run("local", func(t *testing.T) { test(t, dial(t.Context(), t, Local(newHandler))) })
}

func TestEitherSideGrowsTheSlot(t *testing.T) {
	// A request is its length, the length of the answer, and a last value that the answer repeats.
	repeat := func(s Slot) error {
		f := s.Floats()
		n, last := int(f[1]), f[int(f[0])-1]
		if err := s.Reserve(n); err != nil {
			return err
		}
		copy(s.Floats(), slices.Repeat([]float64{last}, n))
		return nil
	}
	bothWays(t, repeat, func(t *testing.T, line Line) {
		calls := [][2]int{{3, 3}, {leastSlot + 1, 5}, {3, 10 * leastSlot}, {50 * leastSlot, 101 * leastSlot}, {3, 3}}
		for i, sizes := range calls {
			request := make([]float64, sizes[0])
			request[0], request[1], request[sizes[0]-1] = float64(sizes[0]), float64(sizes[1]), float64(i+1)
			if err := call(line, request...); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(line.Floats()[:sizes[1]], slices.Repeat([]float64{float64(i + 1)}, sizes[1])) {
				t.Errorf("sizes %v: wrong answer", sizes)
			}
		}
	})
}

func TestErrorsCrossAndLeaveTheLineUsable(t *testing.T) {
	texts := []string{"θ is out of range", ""}
	refuse := func(s Slot) error {
		if i := int(s.Floats()[0]); i < len(texts) {
			return errors.New(texts[i])
		}
		return nil
	}
	bothWays(t, refuse, func(t *testing.T, line Line) {
		if err := call(line, 0); err == nil || err.Error() != texts[0] {
			t.Errorf("got %v, want %q", err, texts[0])
		}
		if err := call(line, 1); err == nil {
			t.Error("an error without a text passed for success")
		}
		if err := call(line, 2); err != nil {
			t.Error(err)
		}
	})
}

func TestEachLineHasItsOwnHandler(t *testing.T) {
	address := listen(t, func() Handler {
		var total float64
		return func(s Slot) error {
			total += s.Floats()[0]
			s.Floats()[0] = total
			return nil
		}
	})
	const workers, calls = 4, 50
	var group sync.WaitGroup
	for worker := range workers {
		line := dial(t.Context(), t, address)
		group.Go(func() {
			defer Pin(worker, workers)()
			for i := 1; i <= calls; i++ {
				if err := call(line, float64(worker)); err != nil || line.Floats()[0] != float64(i*worker) {
					t.Errorf("worker %d, call %d: %g, %v", worker, i, line.Floats()[0], err)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestCancellingEndsAStuckCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	line := dial(ctx, t, listen(t, func() Handler {
		return func(Slot) error {
			cancel()
			<-t.Context().Done()
			return nil
		}
	}))
	for range 2 {
		if err := call(line, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
	}
}

func TestOtherEndIsGone(t *testing.T) {
	address := newAddress(t)
	if _, err := Dial(t.Context(), address); !errors.Is(err, wire.ErrGone) {
		t.Errorf("with no listener: %v", err)
	}
	listener, err := newListener(address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	line := dial(t.Context(), t, address)
	conn, err := listener.next()
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(line.Reserve(1), line.Ring(), conn.Close()); err != nil {
		t.Fatal(err)
	}
	if err := line.Wait(); !errors.Is(err, wire.ErrGone) {
		t.Errorf("in mid-call: %v", err)
	}
	if err := call(line, 1); !errors.Is(err, wire.ErrGone) {
		t.Errorf("in the next call: %v", err)
	}
}
