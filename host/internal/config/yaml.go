package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// The parser's work grows as the square of both of these.
const (
	maxDepth = 32
	maxKeys  = 1000 // of one mapping
)

// A node is a YAML value, with its aliases, merges and tags resolved.
type node struct {
	kind    nodeKind
	text    string  // of a scalar, as written
	entries []Entry // of a mapping; or of a list, without keys
}

type nodeKind int

const (
	null nodeKind = iota
	scalar
	list
	mapping
)

// parseYAML returns the one document in text.
func parseYAML(path string, text []byte) (*node, error) {
	// The lexer counts a comment that ends in CRLF as two lines.
	tokens := lexer.Tokenize(strings.ReplaceAll(string(text), "\r\n", "\n"))
	if line, err := checkSize(tokens); err != nil {
		return nil, fmt.Errorf("%s line %d: %w", path, line, err)
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, fmt.Errorf("%s line %d: %s", path, syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// The parser makes a document of a directive such as %YAML 1.2.
	isEmpty := func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType }
	documents := slices.DeleteFunc(parsed.Docs, isEmpty)
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s holds %d YAML documents; it must hold one", path, len(documents))
	}
	r := resolver{path: path, anchors: map[string]*node{}}
	return r.resolve(documents[0].Body)
}

var errManyKeys = fmt.Errorf("more than %d keys side by side, the limit", maxKeys)

// checkSize finds the line at which the tokens pass a limit. Nesting by indentation needs no check,
// since the file itself grows as its square.
func checkSize(tokens token.Tokens) (line int, err error) {
	type level struct{ column, keys int }
	var open []level // the mappings that the current line is indented under
	brackets, dashes := 0, 0
	start := 0 // the column at which the current key begins; 0 until a token shows it
	for _, t := range tokens {
		if t.Position.Line != line {
			line, dashes, start = t.Position.Line, 0, 0
		}
		if start == 0 {
			start = t.Position.Column
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType:
			open = slices.DeleteFunc(open, func(l level) bool { return l.column > start })
			dashes, start = dashes+1, 0
		case token.MappingKeyType:
			dashes++
		}
		if brackets+dashes > maxDepth {
			return line, fmt.Errorf("brackets or lists nest more than %d deep, the limit", maxDepth)
		}
		if brackets == 0 && (t.Type == token.MappingValueType || t.Type == token.MappingKeyType) {
			open = slices.DeleteFunc(open, func(l level) bool { return l.column > start })
			if len(open) == 0 || open[len(open)-1].column < start {
				open = append(open, level{column: start})
			}
			if open[len(open)-1].keys++; open[len(open)-1].keys > maxKeys {
				return line, errManyKeys
			}
		}
	}
	return 0, nil
}

// A resolver goes through a document in order, since an alias means the last anchor of its name above it.
type resolver struct {
	path    string
	anchors map[string]*node
	merged  int // entries copied by merges
}

// maxMerged bounds merges, each of which may copy many keys for a few bytes.
const maxMerged = 1_000_000

func (r *resolver) at(n ast.Node) Entry { return Entry{path: r.path, line: n.GetToken().Position.Line} }

func (r *resolver) resolve(n ast.Node) (*node, error) {
	switch n := n.(type) {
	case nil, *ast.NullNode:
		return &node{}, nil
	case *ast.AnchorNode:
		value, err := r.resolve(n.Value)
		r.anchors[n.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if value, ok := r.anchors[name]; ok {
			return value, nil
		}
		return nil, r.at(n).Errorf("no &%s is complete above *%[1]s; define it first, or quote the text", name)
	case *ast.TagNode:
		return r.resolveTag(n)
	case *ast.MappingKeyNode:
		return r.resolve(n.Value)
	case *ast.MappingNode:
		return r.resolveMapping(n)
	case *ast.SequenceNode:
		items := &node{kind: list}
		for _, value := range n.Values {
			item, err := r.at(value), error(nil)
			if item.value, err = r.resolve(value); err != nil {
				return nil, err
			}
			items.entries = append(items.entries, item)
		}
		return items, nil
	case *ast.LiteralNode:
		return &node{kind: scalar, text: strings.TrimSpace(n.Value.Value)}, nil
	}
	return &node{kind: scalar, text: n.GetToken().Value}, nil
}

// resolveTag passes over YAML's own tags, since a key's meaning gives the type. Another, such as
// !include or !ENV, asks for something that would not be done.
func (r *resolver) resolveTag(n *ast.TagNode) (*node, error) {
	tag := n.Start.Value
	if long, ok := strings.CutPrefix(tag, "!<tag:yaml.org,2002:"); ok {
		tag = "!!" + strings.TrimSuffix(long, ">")
	}
	switch word, isNull := n.Value.(*ast.NullNode); {
	case tag == "!!null":
		return &node{}, nil
	case tag == "!!str" && isNull && word.Token.Type != token.ImplicitNullType:
		return &node{kind: scalar, text: word.Token.Value}, nil
	case slices.Contains([]string{"!", "!!str", "!!int", "!!float", "!!bool", "!!timestamp", "!!seq", "!!map"}, tag):
		return r.resolve(n.Value)
	}
	return nil, r.at(n).Errorf("the tag %s is not supported; write the value itself", n.Start.Value)
}

// resolveMapping puts the entries of <<: *name in its place. The mapping's own keys win, and then those merged first.
func (r *resolver) resolveMapping(n *ast.MappingNode) (*node, error) {
	entries := make([]Entry, len(n.Values))
	taken := map[string]bool{}
	for i, pair := range n.Values {
		key, err := r.resolve(pair.Key)
		if err != nil {
			return nil, err
		}
		e := r.at(pair.Key)
		if e.value, err = r.resolve(pair.Value); err != nil {
			return nil, err
		}
		if e.Key = key.text; taken[e.Key] {
			return nil, e.Errorf("the key %q is given twice", e.Key)
		}
		entries[i], taken[e.Key] = e, true
	}
	all := &node{kind: mapping}
	for i, e := range entries {
		if !n.Values[i].Key.IsMergeKey() {
			all.entries = append(all.entries, e)
			continue
		}
		for _, from := range e.Items() {
			merged, err := from.Entries()
			if err != nil {
				return nil, err
			}
			if r.merged += len(merged); r.merged > maxMerged {
				return nil, e.Errorf("merges copy more than %d keys, the limit", maxMerged)
			}
			for _, m := range merged {
				if !taken[m.Key] {
					all.entries, taken[m.Key] = append(all.entries, m), true
				}
			}
		}
	}
	return all, nil
}
