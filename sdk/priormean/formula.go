package priormean

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
)

var unary = map[sdk.Op]func(float64) float64{
	"neg": func(x float64) float64 { return -x },
	"abs": math.Abs, "sign": sign, "sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "tanh": math.Tanh,
}

var binary = map[sdk.Op]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"^": math.Pow, "min": math.Min, "max": math.Max,
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// Arity returns how many values an operator or a function takes, or 0 if there is no such thing.
func Arity(op sdk.Op) int {
	switch {
	case unary[op] != nil:
		return 1
	case binary[op] != nil:
		return 2
	}
	return 0
}

// Operations lists the operators and the functions.
func Operations() (names []string) {
	for _, op := range slices.Concat(slices.Sorted(maps.Keys(binary)), slices.Sorted(maps.Keys(unary))) {
		names = append(names, string(op))
	}
	return names
}

// expression gives the value of a formula, or of a part of one.
type expression func(variables, params []float64) float64

// compile checks a formula over so many variables and parameters.
func compile(formula []sdk.Instruction, variables, params int) (expression, error) {
	var stack []expression
	for n, in := range formula {
		index, top := int(in.Operand), len(stack)-1
		switch f, g := unary[in.Op], binary[in.Op]; {
		case in.Op == sdk.PushNumber:
			stack = append(stack, func(_, _ []float64) float64 { return in.Operand })
		case in.Op == sdk.PushVariable && index >= 0 && index < variables:
			stack = append(stack, func(x, _ []float64) float64 { return x[index] })
		case in.Op == sdk.PushParameter && index >= 0 && index < params:
			stack = append(stack, func(_, p []float64) float64 { return p[index] })
		case f != nil && top >= 0:
			a := stack[top]
			stack[top] = func(x, p []float64) float64 { return f(a(x, p)) }
		case g != nil && top >= 1:
			a, b := stack[top-1], stack[top]
			stack = append(stack[:top-1], func(x, p []float64) float64 { return g(a(x, p), b(x, p)) })
		default:
			return nil, fmt.Errorf("step %d of its formula, %q, is unknown or lacks what it reads", n+1, in.Op)
		}
	}
	if len(stack) != 1 {
		return nil, errors.New("its formula does not come to one value")
	}
	return stack[0], nil
}
