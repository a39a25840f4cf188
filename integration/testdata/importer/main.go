// Command importer prints the type of gonum's BLAS after importing gpx, and after asking for gpx's.
package main

import (
	"fmt"

	"gonum.org/v1/gonum/blas/blas64"

	_ "github.com/gpx/gpx/host/cli"
	_ "github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	_ "github.com/gpx/gpx/sdk/plugintest"
	_ "github.com/gpx/gpx/sdk/retain"
	_ "github.com/gpx/gpx/sdk/sparse"
)

func main() {
	fmt.Printf("%T\n", blas64.Implementation())
	linalg.UseInGonum()
	fmt.Printf("%T\n", blas64.Implementation())
}
