// Package diagnose finds what a log holds besides its plant, as far as no likelihood of the outputs can know it:
// values that no sensor measured, inputs that follow from others, and a controller.
package diagnose
