package cli_test

import (
	"fmt"

	"github.com/gpx/gpx/host/cli"
)

// A program of your own can be gpx, under another name or with plugins beside it.
func ExampleRun() {
	fmt.Println("exit code", cli.Run([]string{"simulate", "--json"}))
	// Output:
	// {"error":"MODEL is missing: model file; in a job, the last one fitted unless it is given"}
	// exit code 2
}
