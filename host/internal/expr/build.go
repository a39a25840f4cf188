package expr

import (
	"fmt"
	"slices"
	"strings"
)

// WithArgs returns the kernel with further arguments for each term. A term's own arguments win.
func (k Kernel) WithArgs(more func(term Call) []Arg) Kernel {
	k.Terms = slices.Clone(k.Terms)
	for i, term := range k.Terms {
		k.Terms[i].Args = slices.Concat(more(term), term.Args)
	}
	summands := make([]string, len(k.Products))
	for i, product := range k.Products {
		factors := make([]string, len(product))
		for j, term := range product {
			factors[j] = k.Terms[term].String()
		}
		summands[i] = strings.Join(factors, " * ")
	}
	k.Text = strings.Join(summands, " + ")
	return k
}

// Bounded returns the argument that keeps a parameter within bounds. It rounds the upper one to two digits.
func Bounded(parameter string, low, high float64) Arg {
	return Arg{parameter, fmt.Sprintf("bounded(%g, %.2g)", low, high)}
}

// Lagged is one column at one lag.
type Lagged struct {
	Column string
	Lag    int
}

// Reading returns the argument with which a term reads only these regressors.
func Reading(regressors []Lagged) Arg {
	items := make([]string, len(regressors))
	for i, r := range regressors {
		if strings.ContainsAny(r.Column, ",()[]") {
			r.Column = `"` + r.Column + `"`
		}
		items[i] = fmt.Sprintf("%s@%d", r.Column, r.Lag)
	}
	return Arg{On, "[" + strings.Join(items, ", ") + "]"}
}
