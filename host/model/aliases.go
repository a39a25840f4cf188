package model

import (
	"github.com/gpx/gpx/host/internal/defaults"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/store"
)

// These name what the declarations of this package show of internal ones.
type (
	// Defaults mirrors the defaults file.
	Defaults = defaults.Defaults
	// Call names a component, with its arguments as written.
	Call = expr.Call
	// Arg is an argument of a [Call].
	Arg = expr.Arg
	// KernelText is a kernel as written, multiplied out into a sum of products.
	KernelText = expr.Kernel
	// Settings are arguments for components wherever those are used.
	Settings = expr.Settings
	// File is an open model file.
	File = store.Reader
	// Header is the format, kind and release of a [File].
	Header = store.Header
	// Score is a number that may be undefined: NaN in memory, and null in JSON.
	Score = score.Value
)
