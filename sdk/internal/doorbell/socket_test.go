//go:build unix

package doorbell

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"runtime"
	"testing"

	"github.com/gpx/gpx/sdk/wire"
)

// newAddress is in the test's own folder. It is relative, since that path may be too long for a socket.
func newAddress(t *testing.T) string {
	t.Chdir(t.TempDir())
	return Address(".")
}

func double(s Slot) error {
	s.Floats()[0] *= 2
	return nil
}

func doubles(t *testing.T, line Line) {
	t.Helper()
	for v := range 5 {
		if err := call(line, float64(v)); err != nil || line.Floats()[0] != float64(2*v) {
			t.Fatalf("twice %d is %g, %v", v, line.Floats()[0], err)
		}
	}
}

// plainKernel answers as sdk/proto/README.md tells one without futexes to: by offsets and single bytes.
func plainKernel(conn *net.UnixConn) error {
	e, err := accept(conn)
	if err != nil {
		return err
	}
	defer e.close()
	callers, kernels := e.page[:64], e.page[64:128]
	for token := make([]byte, 1); ; {
		if _, err := e.socket.File.Read(token); err != nil {
			return err
		}
		if err := e.remap(int(binary.LittleEndian.Uint64(kernels))); err != nil {
			return err
		}
		copy(callers[:8], kernels)
		if err := double(e); err != nil {
			return err
		}
		if _, err := e.socket.File.Write(token); err != nil {
			return err
		}
	}
}

func TestAKernelWithoutFutexes(t *testing.T) {
	address := &net.UnixAddr{Name: newAddress(t), Net: "unix"}
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	line := dial(t.Context(), t, address.Name)
	conn, err := listener.AcceptUnix()
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- plainKernel(conn) }()
	doubles(t, line)
	line.(*caller).socket.hangUp()
	if err := <-ended; !errors.Is(err, io.EOF) {
		t.Error(err)
	}
	if err := call(line, 1); !errors.Is(err, wire.ErrGone) {
		t.Errorf("after its end: %v", err)
	}
}

func TestFutexesAreUsedOnlyWhereBothSidesHaveThem(t *testing.T) {
	address := listen(t, func() Handler { return double })
	for _, offered := range []bool{false, hasFutex} {
		c := dial(t.Context(), t, address).(*caller)
		c.hasFutex = offered
		doubles(t, c)
		if used := c.toldFutex && c.heardFutex; used != offered {
			t.Errorf("offered %t, used %t", offered, used)
		}
	}
}

func TestOnlyTheOwnerOfTheProcessRaisesGOMAXPROCS(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	address := listen(t, func() Handler { return double })
	const lines = 10
	for range lines {
		doubles(t, dial(t.Context(), t, address))
	}
	if n := runtime.GOMAXPROCS(0); n != 1 {
		t.Errorf("a library has raised it to %d", n)
	}
	OwnScheduler()
	defer func() {
		processors.Lock()
		defer processors.Unlock()
		ownScheduler.Store(false)
		processors.added = 0
	}()
	doubles(t, dial(t.Context(), t, address))
	if n := runtime.GOMAXPROCS(0); n <= 2*(lines+1) || Processors() != 1 {
		t.Errorf("it is %d for %d ends, and the user's 1 has become %d", n, 2*(lines+1), Processors())
	}
}
