// Package expr reads how users name and set components: kernel expressions such as
// "linear + matern52(variance=fixed(1))", calls such as "tcmc(threshold=1e-4)", and --set.
package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Limits on a kernel expression.
const (
	MaxTerms = 16
	maxDepth = 16
)

// Call names a component, with its arguments as written.
type Call struct {
	Name string
	Args []Arg
}

// Arg is one key=value.
type Arg struct{ Key, Value string }

func (c Call) String() string {
	if len(c.Args) == 0 {
		return c.Name
	}
	args := make([]string, len(c.Args))
	for i, a := range c.Args {
		args[i] = a.Key + "=" + a.Value
	}
	return c.Name + "(" + strings.Join(args, ", ") + ")"
}

// Kernel is an expression multiplied out into a sum of products.
type Kernel struct {
	Text     string // which parses to the rest
	Terms    []Call
	Products [][]int // indices in Terms; a factor of a bracket is in several products
}

// ParseKernel reads sums and products of calls, with brackets.
func ParseKernel(text string) (Kernel, error) {
	p := &parser{rest: text}
	products, err := p.sum(0)
	if err == nil && p.skipSpace() != "" {
		err = p.expected(`"+" or "*"`)
	}
	if err != nil {
		return Kernel{}, fmt.Errorf("kernel %.200q: %w", text, err)
	}
	return Kernel{Text: text, Terms: p.terms, Products: products}, nil
}

// ParseCall reads a name, with arguments or without.
func ParseCall(text string) (Call, error) {
	p := &parser{rest: text}
	call, err := p.call()
	if err == nil && p.skipSpace() != "" {
		err = p.expected("the end")
	}
	if err != nil {
		return Call{}, fmt.Errorf("%.200q: %w", text, err)
	}
	return call, nil
}

type parser struct {
	rest  string
	terms []Call
}

func (p *parser) sum(depth int) ([][]int, error) {
	var sum [][]int
	for more := true; more; more = p.accept("+") {
		products, err := p.product(depth)
		if err != nil {
			return nil, err
		}
		sum = append(sum, products...)
	}
	return sum, nil
}

func (p *parser) product(depth int) ([][]int, error) {
	products := [][]int{nil}
	for more := true; more; more = p.accept("*") {
		factor, err := p.factor(depth)
		if err != nil {
			return nil, err
		}
		var expanded [][]int
		for _, left := range products {
			for _, right := range factor {
				expanded = append(expanded, slices.Concat(left, right))
			}
		}
		products = expanded
	}
	return products, nil
}

func (p *parser) factor(depth int) ([][]int, error) {
	if p.accept("(") {
		if depth == maxDepth {
			return nil, fmt.Errorf("brackets nest more than %d deep", maxDepth)
		}
		sum, err := p.sum(depth + 1)
		if err == nil && !p.accept(")") {
			err = p.expected(`")"`)
		}
		return sum, err
	}
	if len(p.terms) == MaxTerms {
		return nil, fmt.Errorf("it has more than %d terms", MaxTerms)
	}
	call, err := p.call()
	p.terms = append(p.terms, call)
	return [][]int{{len(p.terms) - 1}}, err
}

func (p *parser) call() (Call, error) {
	end := strings.IndexFunc(p.skipSpace()+" ", func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
	if end == 0 {
		return Call{}, p.expected("a name")
	}
	call := Call{Name: p.rest[:end]}
	if p.rest = p.rest[end:]; !p.accept("(") {
		return call, nil
	}
	items, rest, closed := split(p.rest)
	if !closed {
		return call, fmt.Errorf(`the "(" after %s is never closed`, call.Name)
	}
	p.rest = rest
	for _, item := range items {
		key, value, ok := strings.Cut(item, "=")
		if !ok {
			return call, fmt.Errorf("%s: write %q as NAME=VALUE", call.Name, item)
		}
		call.Args = append(call.Args, Arg{strings.TrimSpace(key), strings.TrimSpace(value)})
	}
	return call, nil
}

func (p *parser) skipSpace() string {
	p.rest = strings.TrimSpace(p.rest)
	return p.rest
}

func (p *parser) accept(symbol string) (found bool) {
	p.rest, found = strings.CutPrefix(p.skipSpace(), symbol)
	return found
}

func (p *parser) expected(what string) error {
	if p.rest == "" {
		return errors.New("expected " + what + " at the end")
	}
	return fmt.Errorf("expected %s before %.20q", what, p.rest)
}

// split cuts text at the commas outside brackets and double quotes, up to the first closing bracket
// that nothing opened, and returns what follows that. Empty items are dropped.
func split(text string) (items []string, rest string, closed bool) {
	depth, from, quoted := 0, 0, false
	add := func(to int) {
		if item := strings.TrimSpace(text[from:to]); item != "" {
			items = append(items, item)
		}
		from = to + 1
	}
	for i, r := range text {
		switch {
		case r == '"':
			quoted = !quoted
		case quoted:
		case r == '(' || r == '[':
			depth++
		case (r == ')' || r == ']') && depth == 0:
			add(i)
			return items, text[i+1:], true
		case r == ')' || r == ']':
			depth--
		case r == ',' && depth == 0:
			add(i)
		}
	}
	add(len(text))
	return items, "", false
}

// List reads "a", "a, b" or "[a, b]".
func List(text string) ([]string, error) {
	inner, bracketed := strings.CutPrefix(strings.TrimSpace(text), "[")
	items, rest, closed := split(inner)
	if closed != bracketed || rest != "" {
		return nil, fmt.Errorf("the brackets in %q do not match", text)
	}
	return items, nil
}
