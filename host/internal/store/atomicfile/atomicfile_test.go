package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// onEachSystem runs a test in an empty folder, with this file system's files and with hidden ones.
func onEachSystem(t *testing.T, test func(t *testing.T)) {
	t.Run("native", func(t *testing.T) {
		t.Chdir(t.TempDir())
		test(t)
	})
	t.Run("hidden", func(t *testing.T) {
		t.Chdir(t.TempDir())
		openUnnamed = func(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }
		defer func() { openUnnamed = openTmpfile }()
		test(t)
	})
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %.40q (%v), want %q", path, got, err, want)
	}
}

func lists(t *testing.T, want ...string) {
	t.Helper()
	got, _ := fs.Glob(os.DirFS("."), "*")
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the folder has %q, want %q", got, want)
	}
}

func TestFailedWriteLeavesTheEarlierFile(t *testing.T) {
	onEachSystem(t, func(t *testing.T) {
		must(t, os.WriteFile("out", []byte("earlier"), 0o600))
		full := errors.New("disk full")
		fail := func(w io.Writer) error { return errors.Join(text(strings.Repeat("x", 1<<20))(w), full) }
		_, errNew := WriteNew("new", "gpx", fail)
		if err := Write("out", fail); !errors.Is(err, full) || !errors.Is(errNew, full) {
			t.Fatalf("got %v and %v", err, errNew)
		}
		must(t, Check("out"), Check("other"))
		holds(t, "out", "earlier")
		lists(t, "out")
	})
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	onEachSystem(t, func(t *testing.T) {
		for _, mode := range []fs.FileMode{0o600, 0o666} {
			must(t, os.WriteFile("out", nil, 0o600), os.Chmod("out", mode), Write("out", text("new")))
			if info, err := os.Stat("out"); err != nil || info.Mode() != mode {
				t.Errorf("got %v and %v, want %v", info.Mode(), err, mode)
			}
			holds(t, "out", "new")
		}
	})
}

func TestWhatCannotBeWrittenIsRefusedAndKept(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t,
		os.WriteFile("kept", []byte("earlier"), 0o444),
		os.Symlink("kept", "link"),
		os.Symlink("loop", "loop"),
		os.Symlink("absent/out", "astray"),
	)
	input, err := os.Open("kept")
	must(t, err)
	defer input.Close()
	for path, cause := range map[string]string{
		"kept": "it is read-only", "link": "it is read-only", ".": "it is a folder", "loop": "too many levels",
		"absent/out": "no such file", "absent/": "no such file", "astray": "no such file",
		fmt.Sprint("/dev/fd/", input.Fd()): "it is not open for writing", "/dev/fd/999": "it is not open for writing",
	} {
		for _, err := range []error{Check(path), Write(path, text("new"))} {
			if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": "+cause) {
				t.Errorf("%s: got %v", path, err)
			}
		}
	}
	holds(t, "kept", "earlier")
	lists(t, "kept", "link", "loop", "astray")
}

func TestADanglingLinkIsWrittenThrough(t *testing.T) {
	onEachSystem(t, func(t *testing.T) {
		// The second link's ".." is the parent of the folder that it really lies in.
		must(t,
			os.MkdirAll("a/b", 0o777),
			os.Symlink("a/b", "short"),
			os.Symlink("short/next", "latest"),
			os.Symlink("../out", "a/b/next"),
		)
		must(t, Check("latest"), Write("latest", text("first")))
		holds(t, "a/out", "first")
		must(t, Write("latest", text("second")))
		holds(t, "a/out", "second")
	})
}

func TestADescriptorIsWrittenWhereItStands(t *testing.T) {
	folders := []string{"/dev/fd"}
	if runtime.GOOS == "linux" {
		folders = append(folders, "/proc/self/fd", "/proc/thread-self/fd", fmt.Sprintf("/proc/%d/fd", os.Getpid()))
	}
	for _, folder := range folders {
		for flag, kept := range map[int]string{os.O_APPEND: "earlier ", os.O_TRUNC: ""} {
			t.Chdir(t.TempDir())
			must(t, os.WriteFile("out", []byte("earlier "), 0o666))
			file, err := os.OpenFile("out", os.O_WRONLY|flag, 0)
			must(t, err)
			path := fmt.Sprint(folder, "/", file.Fd())
			must(t,
				os.Symlink(path, "link"),
				text("1")(file),
				Check(path),
				Write(path, text("2")),
				Write("link", text("3")),
				text("4")(file),
				file.Close(),
			)
			holds(t, "out", kept+"1234")
		}
	}
	if !IsStdout("/dev/stdout") || !IsStdout("/dev/fd/1") || IsStdout("/dev/stderr") || IsStdout("/dev/null") {
		t.Error("standard output is not told from other files")
	}
}

func TestAnotherProcessesDescriptorIsAppendedTo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux names those")
	}
	t.Chdir(t.TempDir())
	file, err := os.Create("out")
	must(t, err, text("earlier ")(file))
	cat := exec.Command("cat")
	input, err := cat.StdinPipe()
	cat.Stdout = file
	must(t, err, cat.Start())
	must(t, Write(fmt.Sprintf("/proc/%d/fd/1", cat.Process.Pid), text("new")), input.Close(), cat.Wait(), file.Close())
	holds(t, "out", "earlier new")
}

func TestWritersAtOnceTakeDifferentNames(t *testing.T) {
	onEachSystem(t, func(t *testing.T) {
		must(t, os.WriteFile("m.gpx", []byte("earlier"), 0o666), os.Symlink("absent", "m-3.gpx"))
		const writers = 20
		var filling, done sync.WaitGroup
		filling.Add(writers)
		want := []string{"m.gpx", "m-2.gpx", "m-3.gpx"}
		for i := range writers {
			want = append(want, fmt.Sprintf("m-%d.gpx", i+4))
			done.Go(func() {
				path, err := WriteNew("m", []string{"gpx", ".gpx"}[i%2], func(w io.Writer) error {
					filling.Done()
					filling.Wait()
					return text(fmt.Sprint(i))(w)
				})
				if err != nil {
					t.Error(err)
				}
				holds(t, path, fmt.Sprint(i))
			})
		}
		done.Wait()
		holds(t, "m.gpx", "earlier")
		lists(t, want[:len(want)-1]...)
	})
}

func TestOnlyAbandonedPartialFilesAreRemoved(t *testing.T) {
	onEachSystem(t, func(t *testing.T) {
		killed, remote, old := localPrefix()+"A", partialPrefix+"elsewhere-B", partialPrefix+"elsewhere-C"
		for _, name := range []string{killed, remote, old, ".other"} {
			must(t, os.WriteFile(name, nil, 0o666))
		}
		lastWeek := time.Now().AddDate(0, 0, -7)
		must(t, os.Chtimes(old, lastWeek, lastWeek), os.Chtimes(".other", lastWeek, lastWeek))
		must(t, Write("outer", func(w io.Writer) error { return errors.Join(Write("inner", text("1")), text("2")(w)) }))
		holds(t, "outer", "2")
		lists(t, "outer", "inner", remote, ".other")
	})
}
