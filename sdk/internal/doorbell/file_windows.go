package doorbell

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// newFile returns a file that nobody else can open, that stays in memory while there is room, and that vanishes
// with its last handle.
func newFile() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "gpx-slot"+rand.Text())
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.CREATE_NEW,
		windows.FILE_ATTRIBUTE_TEMPORARY|windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if err != nil {
		return nil, &os.PathError{Op: "create", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// lengthen leaves that to mapFile: the end of a mapped file may not be set, but a longer mapping moves it.
func lengthen(*os.File, int64) error { return nil }

func mapFile(file *os.File, offset int64, size int) ([]byte, error) {
	length := offset + int64(size)
	mapping, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READWRITE,
		uint32(length>>32), uint32(length), nil)
	if err != nil {
		return nil, err
	}
	defer windows.Close(mapping) // The view keeps it.
	view, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_WRITE,
		uint32(offset>>32), uint32(offset), uintptr(size))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&view)), size), nil
}

func unmap(memory []byte) {
	// It fails only for memory that is not mapped.
	_ = windows.UnmapViewOfFile(uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}
