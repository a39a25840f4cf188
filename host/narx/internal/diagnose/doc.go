// Package diagnose finds what a log holds besides its plant, as far as no likelihood of the outputs can know it:
// values that no sensor measured, inputs that follow from others, and a controller.
//
// An input is tested for feedback by whether the outputs' innovations predict it, by a PID law, by switches at levels
// of an output, and in its spells in automatic alone.
package diagnose
