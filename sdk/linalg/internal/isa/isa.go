// Package isa chooses the instruction set on which the arithmetic runs.
package isa

import (
	"os"
	"runtime"

	"golang.org/x/sys/cpu"
)

// Set is an instruction set.
type Set int

// The instruction sets that have routines.
const (
	Generic Set = iota
	AVX2
	AVX512
	NEON
)

func (s Set) String() string { return [...]string{"generic", "avx2", "avx512", "neon"}[s] }

// Active is the set in use. Only tests change it.
var Active = choose(Supported(), os.Getenv("GPX_CPU"))

// Supported lists the sets that this processor runs, slowest first.
func Supported() []Set {
	sets := []Set{Generic}
	if runtime.GOARCH == "arm64" {
		return append(sets, NEON)
	}
	if runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, AVX2)
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasBMI2 {
			sets = append(sets, AVX512)
		}
	}
	return sets
}

// choose returns the supported set of that name, or else the fastest.
func choose(supported []Set, name string) Set {
	for _, s := range supported {
		if s.String() == name {
			return s
		}
	}
	return supported[len(supported)-1]
}
