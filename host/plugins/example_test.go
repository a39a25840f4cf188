package plugins_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// This evaluates a kernel named gauss, which a plugin in $GPX_PLUGIN_PATH serves.
func Example() {
	ctx := context.Background()
	session, err := plugins.Open(ctx, plugins.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	// Should the plugin die, Retry runs this once more, and Term starts it anew.
	err = session.Retry(ctx, func() error {
		term, err := session.Term(ctx, "gauss", 1)
		if err != nil {
			return err
		}
		expr := sdk.KernelExpr{Dim: 1, Terms: []sdk.Term{term}, Products: [][]int{{0}}}
		k, err := kernel.OpenBound(ctx, expr, term.Defaults().Values)
		if err != nil {
			return session.Explain(ctx, term.Info, err)
		}
		defer k.Close()
		block, err := k.Block(linalg.FromRows([][]float64{{0}}), linalg.FromRows([][]float64{{0}, {1}}))
		if err != nil {
			return session.Explain(ctx, term.Info, err)
		}
		fmt.Printf("%.4f\n", block.Row(0))
		return nil
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output: [1.0000 0.6065]
}
