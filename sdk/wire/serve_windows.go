package wire

import "os"

// setVariable is the format of PowerShell's command that does so.
const setVariable = "$env:%s='%s'"

// lifeline returns standard input, since Windows numbers no further descriptors. It ends when the host does.
func lifeline() *os.File { return os.Stdin }

func socketBase() string { return os.TempDir() }

// makeSocketDir makes nothing: go-plugin listens on a port here, and a plugin that is killed leaves nothing behind.
func makeSocketDir(string) error { return nil }
