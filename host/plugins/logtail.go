package plugins

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"
)

const (
	tailLines   = 5
	longestLine = 1 << 16
)

// logTail forwards a plugin's output to the host's log, and keeps its last lines for an error message.
type logTail struct {
	forward hclog.Logger

	mu      sync.Mutex
	lines   []string
	inStack bool // the rest is a crash's stack trace, which only the debug log gets
}

// String returns the last lines as a suffix for an error, or nothing.
func (t *logTail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lines) == 0 {
		return ""
	}
	return "; its last log lines:\n  " + strings.Join(t.lines, "\n  ")
}

func (t *logTail) add(line string) {
	level, text := parseLine(line)
	t.forward.Log(level, text)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inStack = t.inStack || strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "]:")
	if t.inStack || text == "" || level < hclog.Info {
		return
	}
	t.lines = append(t.lines, fmt.Sprintf("%.200s", text))
	t.lines = t.lines[max(len(t.lines)-tailLines, 0):]
}

// parseLine reads a line of go-hclog's JSON. Anything else is plain output, shown at level info.
func parseLine(line string) (hclog.Level, string) {
	var fields map[string]any
	if json.Unmarshal([]byte(line), &fields) != nil || fields["@message"] == nil {
		return hclog.Info, strings.TrimSpace(line)
	}
	text := fmt.Sprint(fields["@message"])
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !strings.HasPrefix(key, "@") {
			text += fmt.Sprintf(" %s=%v", key, fields[key])
		}
	}
	return hclog.LevelFromString(fmt.Sprint(fields["@level"])), text
}

// writer returns the sink for one stream.
func (t *logTail) writer() io.Writer { return &lineWriter{tail: t} }

type lineWriter struct {
	tail    *logTail
	pending []byte
}

func (w *lineWriter) Write(b []byte) (int, error) {
	for part := range bytes.Lines(b) {
		w.pending = append(w.pending, part...)
		if line, whole := bytes.CutSuffix(w.pending, []byte("\n")); whole || len(line) > longestLine {
			w.tail.add(string(line))
			w.pending = w.pending[:0]
		}
	}
	return len(b), nil
}
