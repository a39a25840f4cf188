package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpx/gpx/sdk"
)

// SetHypers applies a user's words to the values of one parameter:
//
//	0.5 or [0.5, 2]      where training starts
//	fixed(0.5), fixed    not trained
//	bounded(0.1, 10)     trained within these bounds; a third argument gives the start
//
// A parameter that is declared positive stays so; otherwise the user's numbers win over its bounds.
func SetHypers(hypers []sdk.Hyper, text string) error {
	word, inner, isCall := strings.Cut(text, "(")
	word = strings.ToLower(strings.TrimSpace(word))
	args, rest, closed := split(inner)
	positive := hypers[0].Min > 0
	switch {
	case isCall && (!closed || strings.TrimSpace(rest) != ""):
	case word == "fixed":
		for i := range hypers {
			hypers[i].Fixed, hypers[i].Given = true, true
		}
		if len(args) == 0 {
			return nil
		}
		return setStart(hypers, strings.Join(args, ","), positive)
	case word == "bounded" && (len(args) == 2 || len(args) == 3):
		return setBounds(hypers, args, positive)
	case !isCall:
		return setStart(hypers, text, positive)
	}
	return fmt.Errorf("%q is none of VALUE, fixed(VALUE), bounded(LOW, HIGH) and bounded(LOW, HIGH, START)", text)
}

func setStart(hypers []sdk.Hyper, text string, positive bool) error {
	values, err := numbers(text, len(hypers), positive)
	for i, v := range values {
		h := &hypers[i]
		h.Value, h.Given, h.Min, h.Max = v, true, min(h.Min, v), max(h.Max, v)
	}
	return err
}

func setBounds(hypers []sdk.Hyper, args []string, positive bool) error {
	var lists [3][]float64 // low, high, start
	for i, arg := range args {
		var err error
		if lists[i], err = numbers(arg, len(hypers), positive); err != nil {
			return err
		}
	}
	for i := range hypers {
		h := &hypers[i]
		if h.Min, h.Max = lists[0][i], lists[1][i]; h.Min >= h.Max {
			return fmt.Errorf("the lower bound %g is not below the upper bound %g", h.Min, h.Max)
		}
		h.Value, h.Fixed = min(max(h.Value, h.Min), h.Max), false
		if lists[2] != nil {
			if h.Value, h.Given = lists[2][i], true; h.Value < h.Min || h.Value > h.Max {
				return fmt.Errorf("the start %g is outside its bounds", h.Value)
			}
		}
	}
	return nil
}

// numbers reads n numbers, or one that stands for all.
func numbers(text string, n int, positive bool) ([]float64, error) {
	items, err := List(text)
	if err != nil {
		return nil, err
	}
	if len(items) != 1 && len(items) != n {
		return nil, fmt.Errorf("%q holds %d values, but the parameter has %d", text, len(items), n)
	}
	values := make([]float64, n)
	for i := range values {
		item := items[i%len(items)]
		v, err := strconv.ParseFloat(item, 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("%q is not a number", item)
		}
		if positive && v <= 0 {
			return nil, fmt.Errorf("%s is not above 0", item)
		}
		values[i] = v
	}
	return values, nil
}
