package driver

import (
	"errors"

	"golang.org/x/sys/windows"
)

var goString, errPlatform = windows.BytePtrToString, errors.New("gpx loads it only on Linux")

func openDriver() (uintptr, error) { return 0, errPlatform }

func findSymbol(uintptr, string) (uintptr, error) { return 0, errPlatform }
