package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/ordered"
)

// modelKey is the key that an earlier step's model fills in.
const modelKey = "model"

// Step is one section of a job file.
type Step struct {
	Name string
	Common
	Task Task

	file  string
	entry config.Entry
}

// Load reads a job file's steps, in order, and checks them all before any runs.
// It applies the file's global settings to env's host. Flags that were given win over the file.
// own are the caller's settings, which the file may also have at its top.
func Load(ctx context.Context, path string, env Env, commands []Command, own ...config.Field) ([]Step, error) {
	entries, err := config.ReadFile(path)
	if err != nil {
		return nil, UsageError{err}
	}
	l := loader{
		file:     path,
		env:      env,
		own:      own,
		commands: slices.DeleteFunc(slices.Clone(commands), func(c Command) bool { return !c.Step }),
	}
	if err := l.load(ctx, entries); err != nil {
		return nil, UsageError{err}
	}
	if len(l.steps) == 0 {
		return nil, Usagef("%s has no step; add a section such as fit: or simulate:", path)
	}
	return l.steps, nil
}

type loader struct {
	file     string
	env      Env
	commands []Command
	own      []config.Field
	common   Common
	steps    []Step
}

func (l *loader) load(ctx context.Context, entries []config.Entry) error {
	var global Global
	var sections []config.Entry
	names := l.sections("")
	for _, e := range entries {
		if slices.Contains(names, e.Key) {
			sections = append(sections, e)
			continue
		}
		fields := slices.Concat(config.Fields(&l.common), config.Fields(&global), l.own)
		if err := e.Assign(fields, names...); err != nil {
			return err
		}
	}
	if err := config.Override(config.Fields(&global), config.Fields(&l.env.Global), l.given); err != nil {
		return err
	}
	l.env.Global = global
	for _, e := range sections {
		if err := l.section(ctx, e, e.Key); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) given(name string) bool { return l.env.Given == nil || l.env.Given(name) }

// sections lists the next word of each command whose name starts with prefix.
func (l *loader) sections(prefix string) []string {
	var names []string
	for _, c := range l.commands {
		if rest, ok := strings.CutPrefix(c.Name, prefix); ok {
			word, _, _ := strings.Cut(rest, " ")
			names = append(names, word)
		}
	}
	return slices.Compact(names)
}

// section reads a command's settings, a list of them, or a group of commands.
func (l *loader) section(ctx context.Context, e config.Entry, name string) error {
	if i := slices.IndexFunc(l.commands, func(c Command) bool { return c.Name == name }); i >= 0 {
		for _, item := range e.Items() {
			if err := l.step(ctx, item, l.commands[i]); err != nil {
				return err
			}
		}
		return nil
	}
	members, err := e.Entries()
	if err != nil {
		return err
	}
	for _, member := range members {
		if names := l.sections(name + " "); !slices.Contains(names, member.Key) {
			return member.Assign(nil, names...)
		}
		if err := l.section(ctx, member, name+" "+member.Key); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) step(ctx context.Context, e config.Entry, c Command) error {
	s := Step{Name: c.Name, Common: l.common, Task: c.New(), file: l.file, entry: e}
	entries, err := e.Entries()
	if err := cmp.Or(err, Extend(ctx, l.env.Host, s.Task)); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := entry.Assign(slices.Concat(config.Fields(s.Task), config.Fields(&s.Common))); err != nil {
			return err
		}
	}
	if err := config.Override(config.Fields(&s.Common), config.Fields(&l.env.Common), l.given); err != nil {
		return err
	}
	supplied := ""
	if len(l.steps) > 0 {
		supplied = modelKey
	}
	if err = check(s.Task, supplied); err == nil {
		err = Env{s.Common, l.env.Host}.Validate()
	}
	if err != nil {
		return e.Errorf("%s: %w", c.Name, err)
	}
	l.steps = append(l.steps, s)
	return nil
}

// Executor runs one step. [Do] does so here and now.
type Executor func(ctx context.Context, env Env, task Task) (Result, error)

// RunSteps runs steps in order, and stops at the first that fails.
func RunSteps(ctx context.Context, host *Host, steps []Step, execute Executor) (Results, error) {
	if err := checkStepFiles(steps); err != nil {
		return nil, err
	}
	var results Results
	model := ""
	for _, s := range steps {
		for _, f := range config.Fields(s.Task) {
			if f.Name == modelKey && !f.IsSet() {
				if err := f.Add(model); err != nil {
					return nil, err
				}
			}
		}
		result, err := execute(ctx, Env{s.Common, host}, s.Task)
		if err != nil {
			return nil, s.entry.Errorf("%s: %w", s.Name, err)
		}
		if saver, ok := result.(Saver); ok {
			model = saver.Saved()
		}
		results = append(results, ordered.Entry[Result]{Name: s.Name, Value: result})
	}
	return results, nil
}

// Results are those of a job's steps. In JSON, a second step of one name is "name 2".
type Results ordered.Map[Result]

// MarshalJSON implements json.Marshaler.
func (r Results) MarshalJSON() ([]byte, error) {
	named, seen := slices.Clone(ordered.Map[Result](r)), map[string]int{}
	for i, e := range named {
		if seen[e.Name]++; seen[e.Name] > 1 {
			named[i].Name = fmt.Sprintf("%s %d", e.Name, seen[e.Name])
		}
	}
	return named.MarshalJSON()
}

// Print implements [Result].
func (r Results) Print(w io.Writer) {
	for i, e := range r {
		if i > 0 {
			fmt.Fprintln(w)
		}
		e.Value.Print(w)
	}
}

// Schema describes a job file in JSON Schema. own is as for [Load].
func Schema(ctx context.Context, host *Host, commands []Command, own ...config.Field) (*config.Schema, error) {
	top := config.SchemaOf(slices.Concat(config.Fields(&Common{}), config.Fields(&Global{}), own))
	top.Schema, top.Title = "https://json-schema.org/draft/2020-12/schema", "gpx job"
	for _, c := range commands {
		if !c.Step {
			continue
		}
		task := c.New()
		if err := Extend(ctx, host, task); err != nil {
			return nil, err
		}
		parent, name := top, c.Name
		if group, member, ok := strings.Cut(c.Name, " "); ok {
			if top.Properties[group] == nil {
				top.Properties[group] = config.SchemaOf(nil)
			}
			parent, name = top.Properties[group], member
		}
		fields := slices.Concat(config.Fields(task), config.Fields(&Common{}))
		parent.Properties[name] = config.OneOrMany(config.SchemaOf(fields))
		parent.Properties[name].Description = c.Summary
	}
	return top, nil
}
