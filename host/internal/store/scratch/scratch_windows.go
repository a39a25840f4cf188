package scratch

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// EnvFolder is the variable that chooses [os.TempDir].
const EnvFolder = "TMP"

func create(prefix string) (*os.File, error) {
	path := filepath.Join(os.TempDir(), prefix+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

func room(file *os.File) (free uint64, err error) {
	folder, err := windows.UTF16PtrFromString(filepath.Dir(file.Name()) + `\`) // A network share needs the ending.
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(folder, &free, nil, nil)
	}
	return free, err
}
