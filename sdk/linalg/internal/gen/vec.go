package main

import (
	"fmt"
	"strings"
)

// machine writes the instructions of one instruction set. Registers are numbered from 0.
type machine interface {
	name() string
	registers() int
	hasRsqrt() bool
	// mayOverwrite reports whether the result of op may take the register of that argument.
	mayOverwrite(op opcode, arg int) bool

	begin(r routine)
	// loop repeats body, and moves on in the slices, while that many whole vectors remain.
	loop(vectors int, body func())
	// tail runs body once if part of a vector remains. Its loads fill up with zeros.
	tail(body func())
	emit(s step)
	store(src, vector int)
	// result returns the sum of a register's lanes.
	result(src, index int)
	end()
}

// routine is a loop over slices of one length. It sets dst to a formula, or returns the sum of a
// formula, or returns sums of products.
type routine struct {
	name                     string
	slices, scalars, results []string
	formula                  *expr
	sums                     [][]int // for each result the one or two slices whose product is summed
}

func (r routine) signature() string {
	s := "(" + strings.Join(r.slices, ", ") + " []float64"
	if r.scalars != nil {
		s += ", " + strings.Join(r.scalars, ", ") + " float64"
	}
	if r.results != nil {
		s += ") (" + strings.Join(r.results, ", ") + " float64"
	}
	return s + ")"
}

func routines(m machine) []routine {
	unary, binary, alpha := []string{"dst", "x"}, []string{"dst", "x", "y"}, []string{"alpha"}
	x, y := element("x"), element("y")
	return []routine{
		{name: "dot", slices: []string{"x", "y"}, results: []string{"xy"}, sums: [][]int{{0, 1}}},
		{name: "sum", slices: []string{"x"}, results: []string{"sum"}, sums: [][]int{{0}}},
		{
			name:    "squareAndDot",
			slices:  []string{"x", "y"},
			results: []string{"xx", "xy"},
			sums:    [][]int{{0, 0}, {0, 1}},
		},
		{name: "cosPiDot", slices: []string{"x", "y"}, results: []string{"sum"}, formula: weighedCosPi(x)},
		{name: "axpy", slices: unary, scalars: alpha, formula: fma(x, scalar("alpha"), element("dst"))},
		{
			name:    "axpby",
			slices:  unary,
			scalars: []string{"alpha", "beta"},
			formula: fma(x, scalar("alpha"), mul(element("dst"), scalar("beta"))),
		},
		{name: "scale", slices: unary, scalars: alpha, formula: mul(x, scalar("alpha"))},
		{name: "add", slices: binary, formula: add(x, y)},
		{name: "mul", slices: binary, formula: mul(x, y)},
		{name: "sqrt", slices: unary, formula: node(opSqrt, x)},
		{name: "exp", slices: unary, formula: exp(x)},
		{name: "log", slices: unary, formula: logarithm(x)},
		{name: "cos", slices: unary, formula: cos(x)},
		{
			name:    "dampedQuadratic",
			slices:  unary,
			scalars: []string{"c0", "c1", "c2"},
			formula: dampedQuadratic(x, m.hasRsqrt()),
		},
	}
}

// writeVec writes every routine to each machine, and saves their Go declarations.
func writeVec(arch string, machines ...machine) {
	var table, declarations strings.Builder
	for _, m := range machines {
		fmt.Fprintf(&table, "isa.%s: {\n", m.name())
		for _, r := range routines(m) {
			fmt.Fprintf(&table, "%s: %[1]s%s,\n", r.name, m.name())
			fmt.Fprintf(&declarations, "\n//go:noescape\nfunc %s%s%s\n", r.name, m.name(), r.signature())
			m.begin(r)
			if r.formula != nil {
				writeFormula(m, r.formula, r.results != nil)
			} else {
				writeSums(m, r)
			}
			m.end()
		}
		table.WriteString("},\n")
	}
	saveGo("vec/routines_"+arch+".go", fmt.Sprintf(`package vec

import "github.com/gpx/gpx/sdk/linalg/internal/isa"

var bySet = [...]*routines{
isa.Generic: &plain,
%s}
%s`, &table, &declarations))
}

func writeFormula(m machine, formula *expr, summed bool) {
	free := m.registers()
	if summed {
		free-- // The last register holds the sum.
		m.emit(step{expr: node(opXor), dst: free, src: []int{free, free}})
	}
	body := func(vectors int) func() {
		return func() {
			p := newPlan(m, formula, vectors)
			for _, s := range p.steps {
				m.emit(s)
			}
			for v, r := range p.results {
				if summed {
					m.emit(step{expr: node(opAdd), dst: free, src: []int{free, r}})
				} else {
					m.store(r, v)
				}
			}
		}
	}
	vectors := 8 // two pipes with a latency of four cycles
	if len(inOrder(formula)) < 4 {
		vectors = 4
	}
	for newPlan(m, formula, vectors).registers > free {
		vectors--
	}
	m.loop(vectors, body(vectors))
	if vectors > 4 {
		m.loop(3, body(3))
	}
	m.loop(1, body(1))
	m.tail(body(1))
	if summed {
		m.emit(step{expr: node(opOr), dst: 0, src: []int{free, free}})
		m.result(0, 0)
	}
}

func writeSums(m machine, r routine) {
	const chains = 4
	loaded := chains * len(r.sums) // the first register after the sums
	for i := range loaded {
		m.emit(step{expr: node(opXor), dst: i, src: []int{i, i}})
	}
	body := func(vectors int) func() {
		return func() {
			for v := range vectors {
				for i, slice := range r.slices {
					m.emit(step{expr: element(slice), vector: v, dst: loaded + i})
				}
				for i, factors := range r.sums {
					sum := chains*i + v
					if len(factors) == 1 {
						m.emit(step{expr: node(opAdd), dst: sum, src: []int{sum, loaded + factors[0]}})
					} else {
						src := []int{loaded + factors[0], loaded + factors[1], sum}
						m.emit(step{expr: node(opFMA), dst: sum, src: src})
					}
				}
			}
		}
	}
	m.loop(chains, body(chains))
	m.loop(1, body(1))
	m.tail(body(1))
	for i := range r.sums {
		for _, pair := range [][2]int{{2, 3}, {0, 1}, {0, 2}} {
			sum, other := chains*i+pair[0], chains*i+pair[1]
			m.emit(step{expr: node(opAdd), dst: sum, src: []int{sum, other}})
		}
		m.result(chains*i, i)
	}
}
