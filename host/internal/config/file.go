package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpx/gpx/sdk/suggest"
)

// MaxFileBytes is the size of the largest config file.
const MaxFileBytes = 256 << 10

const maxDepth = 32

// Entry is a key in a YAML file, with its value. Scalars are taken as they are written, so a column
// named y, no or 01 stays that.
type Entry struct {
	Key   string
	file  *file
	line  int
	value ast.Node
}

type file struct {
	path    string
	anchors map[string]ast.Node
}

// ReadFile returns the entries at the top of a YAML file, in order.
func ReadFile(path string) ([]Entry, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d KiB, the limit for a config file", path, MaxFileBytes>>10)
	}
	return Parse(path, text)
}

// Parse is ReadFile for text in memory.
func Parse(path string, text []byte) ([]Entry, error) {
	// The lexer counts a comment that ends in CRLF as two lines.
	tokens := lexer.Tokenize(strings.ReplaceAll(string(text), "\r\n", "\n"))
	if line, ok := tooDeep(tokens); ok {
		return nil, fmt.Errorf("%s line %d: brackets or lists nest more than %d deep, the limit", path, line, maxDepth)
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, fmt.Errorf("%s line %d: %s", path, syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil })
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s holds %d YAML documents; it must hold one", path, len(documents))
	}
	top := Entry{Key: "the file", file: &file{path, map[string]ast.Node{}}, line: 1, value: documents[0].Body}
	for _, node := range ast.Filter(ast.AnchorType, top.value) {
		anchor := node.(*ast.AnchorNode)
		top.file.anchors[anchor.Name.String()] = anchor.Value
	}
	return top.Entries()
}

// tooDeep finds nesting past maxDepth, for which the parser's memory grows as the square. Nesting by
// indentation needs no check, since the file itself grows so.
func tooDeep(tokens token.Tokens) (line int, found bool) {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			line, dashes = t.Position.Line, 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if brackets+dashes > maxDepth {
			return line, true
		}
	}
	return 0, false
}

// Errorf returns an error that names the entry's place.
func (e Entry) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s line %d: %w", e.file.path, e.line, fmt.Errorf(format, args...))
}

// node returns the value behind an anchor or an alias.
func (e Entry) node() ast.Node {
	switch n := e.value.(type) {
	case *ast.AnchorNode:
		return n.Value
	case *ast.AliasNode:
		return e.file.anchors[n.Value.String()]
	}
	return e.value
}

// Entries returns the entries of a value that is a mapping.
func (e Entry) Entries() ([]Entry, error) {
	mapping, ok := e.node().(*ast.MappingNode)
	if !ok {
		return nil, e.Errorf("%s must hold lines of the form key: value", e.Key)
	}
	var entries []Entry
	for _, pair := range mapping.Values {
		key := pair.Key.GetToken()
		entries = append(entries, Entry{Key: key.Value, file: e.file, line: key.Position.Line, value: pair.Value})
	}
	return entries, nil
}

// Items returns the items of a value that is a list, or else the value itself.
func (e Entry) Items() []Entry {
	list, ok := e.node().(*ast.SequenceNode)
	if !ok {
		return []Entry{e}
	}
	items := make([]Entry, len(list.Values))
	for i, value := range list.Values {
		items[i] = Entry{Key: e.Key, file: e.file, line: value.GetToken().Position.Line, value: value}
	}
	return items
}

func (e Entry) text() (string, error) {
	switch n := e.node().(type) {
	case *ast.NullNode:
		return "", errors.New("it has no value")
	case *ast.LiteralNode:
		return strings.TrimSpace(n.Value.Value), nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NanNode, *ast.InfinityNode:
		return n.GetToken().Value, nil
	}
	return "", errors.New("it takes a single value")
}

// Assign sets the field that the entry names. others are further valid keys, for the suggestion.
func (e Entry) Assign(fields []Field, others ...string) error {
	names := slices.Clone(others)
	for _, f := range fields {
		if f.Name != e.Key {
			names = append(names, f.Name)
			continue
		}
		if f.Is("local") {
			return e.Errorf("a config file names components, never programs; pass --%s on the command line", f.Name)
		}
		if err := e.assign(f); err != nil {
			return e.Errorf("%s: %w", e.Key, err)
		}
		return nil
	}
	return e.Errorf("%w", suggest.Unknown("key", e.Key, names))
}

func (e Entry) assign(f Field) error {
	if pairs, err := e.Entries(); err == nil && f.Is("pairs") {
		return assignPairs(f, pairs)
	}
	items, set := []Entry{e}, f.Set
	if _, isList := e.node().(*ast.SequenceNode); isList && f.IsList() {
		items, set = e.Items(), f.Add
	}
	for _, item := range items {
		text, err := item.text()
		if err != nil {
			return err
		}
		if f.Is("path") && text != "-" && !f.Is("or="+text) && !filepath.IsAbs(text) {
			text = filepath.Join(filepath.Dir(e.file.path), text)
		}
		if err := set(text); err != nil {
			return err
		}
	}
	return nil
}

func assignPairs(f Field, pairs []Entry) error {
	for _, pair := range pairs {
		var texts []string
		for _, item := range pair.Items() {
			text, err := item.text()
			if err != nil {
				return fmt.Errorf("%s: %w", pair.Key, err)
			}
			texts = append(texts, text)
		}
		value := strings.Join(texts, ", ")
		if len(texts) != 1 {
			value = "[" + value + "]"
		}
		if err := f.Add(pair.Key + "=" + value); err != nil {
			return err
		}
	}
	return nil
}
