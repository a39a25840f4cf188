// Command gpx learns Gaussian-process models of dynamical systems and quasi-periodic signals, and
// simulates them.
package main

import (
	"os"

	"github.com/gpx/gpx/host/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:])) }
