package main

import (
	"math"
	"slices"
)

// opcode is an operation on every lane of a vector.
type opcode int

const (
	opLoad     opcode = iota // from a slice
	opConstant               // the same in all lanes, as is opScalar
	opScalar
	opAdd
	opSub
	opMul
	opDiv
	opMin // a NaN in the first argument is kept, as by opMax
	opMax
	opSqrt
	opRsqrt // 1/√a to 14 bits
	opAnd
	opOr
	opXor
	opAddBits
	opShiftLeft
	opShiftRight
	opFMA     // a·b + c
	opFNMA    // −a·b + c
	opIfLess  // a < b ? c : d
	opIfEqual // a = b ? c : d
)

// expr is a node of a formula. Nodes are evaluated in the order in which they were made.
type expr struct {
	op     opcode
	args   []*expr
	name   string // of a slice or scalar
	bits   uint64 // a constant, or the length of a shift
	serial int
}

var made int

func node(op opcode, args ...*expr) *expr {
	made++
	return &expr{op: op, args: args, serial: made}
}

func named(op opcode, name string) *expr {
	e := node(op)
	e.name = name
	return e
}

func (e *expr) with(bits uint64) *expr {
	e.bits = bits
	return e
}

func (e *expr) uniform() bool { return e.op == opConstant || e.op == opScalar }

func element(slice string) *expr { return named(opLoad, slice) }
func scalar(name string) *expr   { return named(opScalar, name) }
func pattern(bits uint64) *expr  { return node(opConstant).with(bits) }
func number(v float64) *expr     { return pattern(math.Float64bits(v)) }
func add(a, b *expr) *expr       { return node(opAdd, a, b) }
func sub(a, b *expr) *expr       { return node(opSub, a, b) }
func mul(a, b *expr) *expr       { return node(opMul, a, b) }
func fma(a, b, c *expr) *expr    { return node(opFMA, a, b, c) }
func fnma(a, b, c *expr) *expr   { return node(opFNMA, a, b, c) }

func atMost(a *expr, limit float64) *expr  { return node(opMin, a, number(limit)) }
func atLeast(a *expr, limit float64) *expr { return node(opMax, a, number(limit)) }

// inOrder lists the nodes on which result depends, and result, without the uniform ones.
func inOrder(result *expr) []*expr {
	nodes := []*expr{result}
	for i := 0; i < len(nodes); i++ {
		for _, arg := range nodes[i].args {
			if !arg.uniform() && !slices.Contains(nodes, arg) {
				nodes = append(nodes, arg)
			}
		}
	}
	slices.SortFunc(nodes, func(a, b *expr) int { return a.serial - b.serial })
	return nodes
}

// step is one instruction, with registers assigned.
type step struct {
	*expr
	vector int // which of the interleaved vectors
	dst    int
	src    []int
}

// plan evaluates a formula for several vectors in lockstep, which hides the latency of each operation.
type plan struct {
	steps     []step
	results   []int
	registers int // how many it needs
	free      []int
}

func (p *plan) take() int {
	if n := len(p.free); n > 0 {
		r := p.free[n-1]
		p.free = p.free[:n-1]
		return r
	}
	p.registers++
	return p.registers - 1
}

func newPlan(m machine, result *expr, vectors int) *plan {
	p, nodes := new(plan), inOrder(result)
	lastUser, homes := map[*expr]*expr{}, map[*expr][]int{}
	for _, e := range nodes {
		for _, arg := range e.args {
			lastUser[arg] = e
		}
	}
	for _, e := range nodes {
		var shared []int
		for _, arg := range e.args {
			if arg.uniform() { // loaded anew for each use, since registers are scarcer than loads
				r := p.take()
				p.steps, shared = append(p.steps, step{expr: arg, dst: r}), append(shared, r)
				homes[arg] = slices.Repeat([]int{r}, vectors)
			}
		}
		for v := range vectors {
			s := step{expr: e, vector: v, dst: -1}
			var dying []int
			for i, arg := range e.args {
				r := homes[arg][v]
				s.src = append(s.src, r)
				if arg.uniform() || lastUser[arg] != e || r == s.dst || slices.Contains(dying, r) {
					continue
				}
				if s.dst < 0 && m.mayOverwrite(e.op, i) {
					s.dst = r
				} else {
					dying = append(dying, r)
				}
			}
			if s.dst < 0 {
				s.dst = p.take()
			}
			p.steps, p.free, homes[e] = append(p.steps, s), append(p.free, dying...), append(homes[e], s.dst)
		}
		p.free = append(p.free, shared...)
	}
	p.results = homes[result]
	return p
}
