package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	syntax "github.com/expr-lang/expr/parser"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/priormean"
)

// Lagged is one column at one lag.
type Lagged struct {
	Column string
	Lag    int
}

// maxFormula is the most bytes in a formula. A longer one is better a plugin.
const maxFormula = 4000

// Mean is a mean function as a user writes it, in one of two forms:
//
//	level = level@1 + a*pump@1 - c*sqrt(level@1); a=1, c=bounded(0, 1)
//	level = torricelli(level=level@1, inflow=pump@1, outflow=0.1)
type Mean struct {
	Output string
	Text   string // what follows the output
	// Call is that of a plugin. For a formula it has no name, and its arguments declare the parameters.
	Call Call
	// Formula numbers its parameters as the arguments do, and its variables as Reads does.
	Formula []sdk.Instruction
	Reads   []Lagged
}

// ParseMean reads either form.
func ParseMean(text string) (m Mean, err error) {
	output, rest, found := strings.Cut(text, "=")
	m.Output, m.Text = strings.TrimSpace(output), strings.TrimSpace(rest)
	if !found || m.Output == "" || m.Text == "" {
		return m, errors.New("write OUTPUT = FORMULA; PARAMETER=START, … or OUTPUT = PLUGIN(VARIABLE=COLUMN@LAG, …)")
	}
	if call, err := ParseCall(m.Text); err == nil && strings.HasSuffix(m.Text, ")") {
		m.Call = call
		return m, nil
	}
	formula, declarations, _ := strings.Cut(m.Text, ";")
	if len(formula) > maxFormula {
		return m, fmt.Errorf("the formula is longer than %d bytes; write it as a plugin", maxFormula)
	}
	if m.Call.Args, err = parseDeclarations(declarations); err != nil {
		return m, err
	}
	tree, err := syntax.Parse(lagMark.ReplaceAllStringFunc(formula, asIndex))
	if failure, ok := errors.AsType[*file.Error](err); ok {
		return m, fmt.Errorf("the formula cannot be read: %s", failure.Message)
	} else if err != nil {
		return m, err
	}
	if err := m.emit(tree.Node); err != nil {
		return m, err
	}
	for i, arg := range m.Call.Args {
		if !slices.Contains(m.Formula, sdk.Instruction{Op: sdk.PushParameter, Operand: float64(i)}) {
			return m, fmt.Errorf("the formula does not use parameter %q", arg.Key)
		}
	}
	return m, nil
}

func parseDeclarations(text string) (args []Arg, err error) {
	items, err := List(text)
	for _, item := range items {
		name, value, ok := strings.Cut(item, "=")
		arg := Arg{strings.TrimSpace(name), strings.TrimSpace(value)}
		if !ok {
			return nil, fmt.Errorf("give parameter %q a value to start from, as in %s=1", item, item)
		}
		if slices.ContainsFunc(args, func(other Arg) bool { return other.Key == arg.Key }) {
			return nil, fmt.Errorf("parameter %q is declared twice", arg.Key)
		}
		args = append(args, arg)
	}
	return args, err
}

// lagMark finds each @LAG, and the quoted names in which it is no lag.
var lagMark = regexp.MustCompile(`"[^"]*"|@\d+`)

// asIndex writes a lag as the parser knows it: level@1 becomes level[1].
func asIndex(match string) string {
	if lag, ok := strings.CutPrefix(match, "@"); ok {
		return "[" + lag + "]"
	}
	return match
}

// emit appends a node in postfix order.
func (m *Mean) emit(node ast.Node) error {
	if name, ok := nameOf(node); ok {
		if i := slices.IndexFunc(m.Call.Args, func(a Arg) bool { return a.Key == name }); i >= 0 {
			return m.push(sdk.PushParameter, float64(i))
		}
		return m.read(Lagged{name, 0})
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return m.push(sdk.PushNumber, float64(n.Value))
	case *ast.FloatNode:
		return m.push(sdk.PushNumber, n.Value)
	case *ast.MemberNode:
		name, named := nameOf(n.Node)
		if lag, ok := n.Property.(*ast.IntegerNode); ok && named {
			return m.read(Lagged{name, lag.Value})
		}
	case *ast.UnaryNode:
		switch n.Operator {
		case "-":
			return m.apply("neg", n.Node)
		case "+":
			return m.emit(n.Node)
		}
	case *ast.BinaryNode:
		return m.apply(strings.ReplaceAll(n.Operator, "**", "^"), n.Left, n.Right)
	case *ast.BuiltinNode:
		return m.apply(n.Name, n.Arguments...)
	case *ast.CallNode:
		return m.apply(n.Callee.String(), n.Arguments...)
	}
	return fmt.Errorf("%q is not arithmetic on numbers, parameters and COLUMN@LAG", node.String())
}

func nameOf(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value, true
	case *ast.StringNode:
		return n.Value, true
	}
	return "", false
}

func (m *Mean) push(op sdk.Op, operand float64) error {
	m.Formula = append(m.Formula, sdk.Instruction{Op: op, Operand: operand})
	return nil
}

func (m *Mean) read(l Lagged) error {
	if !slices.Contains(m.Reads, l) {
		m.Reads = append(m.Reads, l)
	}
	return m.push(sdk.PushVariable, float64(slices.Index(m.Reads, l)))
}

func (m *Mean) apply(name string, operands ...ast.Node) error {
	switch arity := priormean.Arity(sdk.Op(name)); {
	case arity == 0:
		return fmt.Errorf("a formula has no %q, only %s; a plugin is called with VARIABLE=COLUMN@LAG", name,
			strings.Join(priormean.Operations(), " "))
	case arity != len(operands):
		return fmt.Errorf("%s takes %d values, not %d", name, arity, len(operands))
	}
	for _, operand := range operands {
		if err := m.emit(operand); err != nil {
			return err
		}
	}
	return m.push(sdk.Op(name), 0)
}

// ParseLagged reads COLUMN@LAG. A column alone is at lag 0.
func ParseLagged(text string) Lagged {
	if at := strings.LastIndex(text, "@"); at >= 0 {
		if lag, err := strconv.Atoi(text[at+1:]); err == nil {
			return Lagged{text[:at], lag}
		}
	}
	return Lagged{text, 0}
}
