// Package job runs gpx's commands, one at a time or from a job file. Package command holds the commands.
//
// A command is a struct whose tagged fields (see package config) are both its flags and its keys.
package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/present"
)

// Task is a command with its settings.
type Task interface {
	Run(ctx context.Context, env Env) (Result, error)
}

// Validator is a task that can find a wrong call before any work.
type Validator interface {
	Validate() error
}

// Result is what a task reports: as JSON, or in words through Print.
type Result = present.Summary

// Saver is a result whose model the later steps of a job use unless they name another.
type Saver interface {
	Saved() string
}

// Command is a kind of task.
type Command struct {
	Name    string // with its group, as in "qpgp fit"
	Summary string
	Example string
	New     func() Task
	// Step lets a job file have a section of this name.
	Step bool
}

// UsageError marks a wrong call, as opposed to a job that failed.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// PartialError is the failure of a part of a task, whose other results have been written.
type PartialError struct {
	Result Result
	Cause  string
}

func (e PartialError) Error() string { return e.Cause }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Do checks a task, and runs it.
func Do(ctx context.Context, env Env, task Task) (Result, error) {
	if err := Check(env, task); err != nil {
		return nil, err
	}
	return task.Run(ctx, env)
}

// Check finds a wrong call, and a result file that cannot be written.
func Check(env Env, task Task) error {
	if err := check(task, ""); err != nil {
		return err
	}
	return checkFiles(slices.Concat(config.Fields(task), config.Fields(&env.Common)))
}

// check finds a wrong call. The field named supplied is yet to be filled in.
func check(task Task, supplied string) error {
	for _, f := range config.Fields(task) {
		if f.Is("required") && !f.IsSet() && f.Name != supplied {
			return Usagef("%s is missing: %s", Spelling(f), f.Help)
		}
	}
	if v, ok := task.(Validator); ok {
		if err := v.Validate(); err != nil {
			return UsageError{err}
		}
	}
	return nil
}

// Spelling returns how a field is written on the command line.
func Spelling(f config.Field) string {
	if f.Is("arg") {
		return strings.ToUpper(f.Name)
	}
	return "--" + f.Name
}

// Refuse returns an error that names the first of the settings that was given, if one was.
func Refuse(settings []config.Field, reason string) error {
	if i := slices.IndexFunc(settings, config.Field.IsSet); i >= 0 {
		return Usagef("%s %s", Spelling(settings[i]), reason)
	}
	return nil
}
