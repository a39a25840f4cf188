// Package sdk is what the author of a gpx plugin imports.
//
// A plugin is a program whose main calls [Serve] with one or more components. A component is a
// [Kernel], an [Approximation], a [Simulator] or a series model. It describes itself with an [Info],
// from which the host validates settings and prints help.
//
// Approximations and simulators never link a kernel. They receive a [KernelExpr] and evaluate it
// through package kernel, which reaches each term in its own process.
package sdk
