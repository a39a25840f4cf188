package atomicfile

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

func createPartial(path string, _ fs.FileMode) (*os.File, error) {
	return movable(path, windows.CREATE_NEW)
}

func openPartial(path string) (*os.File, error) { return movable(path, windows.OPEN_EXISTING) }

// movable opens a file that can be renamed and removed while it is open, which one from os.OpenFile cannot.
func movable(path string, disposition uint32) (*os.File, error) {
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, shared, nil, disposition,
		windows.FILE_ATTRIBUTE_NORMAL|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// isDenied leaves access lists to the rename. The read-only attribute shows in a file's mode.
func isDenied(string) bool { return false }

// descriptorAt gives no target, since no path names a descriptor here.
func descriptorAt(string) (target, error) { return target{}, nil }
