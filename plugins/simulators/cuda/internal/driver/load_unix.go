//go:build unix

package driver

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

var findSymbol, goString = purego.Dlsym, unix.BytePtrToString

func openDriver() (uintptr, error) { return purego.Dlopen("libcuda.so.1", purego.RTLD_NOW) }
