// Command bad is a plugin with a fault of choice. Its file's name, gpx-KIND-NAME, gives the kind and
// name of its component. The fault is $BAD, or else that name; an unknown one is no fault.
package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gpx/gpx/sdk"
)

var fault string

func main() {
	parts := strings.SplitN(filepath.Base(os.Args[0]), "-", 3)
	info := sdk.Info{Name: parts[2], Version: cmp.Or(os.Getenv("BAD_VERSION"), "1.2.3")}
	fault = cmp.Or(os.Getenv("BAD"), info.Name)
	log.Print("warming up")
	switch fault {
	case "chatty":
		fmt.Println("hello")
	case "future":
		fmt.Println("1|99|unix|nowhere|grpc")
		hang()
	case "silent":
		hang()
	case "greedy":
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	case "early":
		panic("no licence")
	case "empty":
		sdk.Serve()
	}
	sdk.Serve(map[string]sdk.Component{
		"kernel":        newKernel(info),
		"approximation": approximation{info},
		"simulator":     simulator{info},
		"series":        series{info},
	}[parts[1]])
}

// hang makes the file $BAD_STUCK, and never returns.
func hang() {
	_ = os.WriteFile(os.Getenv("BAD_STUCK"), nil, 0o666)
	time.Sleep(time.Hour)
}

// misbehave commits, in mid-call, the faults that every kind can have.
func misbehave() {
	switch fault {
	case "panic":
		panic("boom")
	case "crash":
		go panic("boom")
		time.Sleep(time.Hour)
	case "killed":
		fmt.Println("last words")
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "killed-once":
		marker, err := os.OpenFile(os.Getenv("BAD_STUCK"), os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil && marker.Close() == nil {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	case "stuck":
		hang()
	}
}
