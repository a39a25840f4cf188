package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// tool is the go or git command, with where and how it runs.
type tool struct {
	name, dir string
	env       []string // over the user's own
}

// run returns what the tool printed, also if it fails.
func (t tool) run(ctx context.Context, args ...string) (string, error) {
	var out, complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, t.name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.dir, &out, &complaints
	cmd.Env = append(cmd.Environ(), t.env...)
	// Both tools end their own children on an interrupt.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Second
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		err = fmt.Errorf("it needs the %s command, which is not in your PATH", t.name)
	case err != nil && complaints.Len() > 0:
		err = fmt.Errorf("%s %s failed:\n%s", t.name, args[0], bytes.TrimSpace(complaints.Bytes()))
	case err != nil:
		err = fmt.Errorf("%s %s failed: %w", t.name, args[0], err)
	}
	return strings.TrimSpace(out.String()), err
}
