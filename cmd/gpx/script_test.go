package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

// TestScripts runs testdata/script against the real programs. Besides testscript's own commands:
//
//	exits CODE PROGRAM ARG...    runs a program, which must exit with CODE
//	within PATH LOW HIGH         a number in the JSON on stdout, such as outputs.y.rmse, is in range
//	same FILE PATH PATH          a number in a file of JSON equals one in the JSON on stdout
//	plant FILE ROWS SEED         writes a log with inputs u, v and outputs y, z
//	unzipped FILE                prints the entries of a model or a part
//	realdata NAME                sets $DATA to a file in $GPX_DATA, or skips the script
func TestScripts(t *testing.T) {
	p := params(t, "pathwise")
	p.Dir = filepath.Join("testdata", "script")
	testscript.Run(t, p)
}

var hasGPU = flag.Bool("gpu", false, "run the scripts that need a GPU, or its emulator")

func TestCUDAScripts(t *testing.T) {
	if !*hasGPU {
		t.Skip("-gpu is not set")
	}
	for _, simulator := range []string{"cuda", "cuda-pimc"} {
		t.Run(simulator, func(t *testing.T) {
			p := params(t, simulator)
			p.Files = []string{filepath.Join("testdata", "script", "many.txtar")}
			testscript.Run(t, p)
		})
	}
}

// params gives the scripts a $SIMULATOR.
func params(t *testing.T, simulator string) testscript.Params {
	bin, cache := testbin.Dir(t), t.TempDir()
	return testscript.Params{
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("GPX_CPU", os.Getenv("GPX_CPU"))
			env.Setenv("LD_LIBRARY_PATH", os.Getenv("LD_LIBRARY_PATH"))
			env.Setenv("SIMULATOR", simulator)
			env.Setenv("ROOT", testbin.Root(t))
			env.Values[scriptTest{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "within": within, "same": same, "plant": plant, "unzipped": unzipped,
			"realdata": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv("DATA", testbin.Data(ts.Value(scriptTest{}).(testing.TB), args[0]))
			},
		},
	}
}

// scriptTest is the key of a script's own test.
type scriptTest struct{}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func numberAt(ts *testscript.TestScript, file, path string) float64 {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &value))
	for key := range strings.SplitSeq(path, ".") {
		switch v := value.(type) {
		case map[string]any:
			value = v[key]
		case []any:
			i, err := strconv.Atoi(key)
			ts.Check(err)
			value = v[i]
		}
	}
	number, ok := value.(float64)
	if !ok {
		ts.Fatalf("%s is %v, and no number", path, value)
	}
	return number
}

func same(ts *testscript.TestScript, _ bool, args []string) {
	if want, got := numberAt(ts, args[0], args[1]), numberAt(ts, "stdout", args[2]); got != want {
		ts.Fatalf("%s is %v, want %v", args[2], got, want)
	}
}

func within(ts *testscript.TestScript, _ bool, args []string) {
	low, errLow := strconv.ParseFloat(args[1], 64)
	high, errHigh := strconv.ParseFloat(args[2], 64)
	ts.Check(errors.Join(errLow, errHigh))
	if got := numberAt(ts, "stdout", args[0]); got < low || got > high {
		ts.Fatalf("%s is %v, want %g to %g", args[0], got, low, high)
	}
}

func unzipped(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := zip.OpenReader(ts.MkAbs(args[0]))
	ts.Check(err)
	defer archive.Close()
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		ts.Check(err)
		_, err = ts.Stdout().Write(content)
		ts.Check(err)
	}
}

// plant logs y' = 0.7y + tanh u, which rests at tanh(u)/0.3, and z' = 0.5z + 0.3y + 0.4v, both
// measured with noise of 0.02.
func plant(ts *testscript.TestScript, _ bool, args []string) {
	rows, errRows := strconv.Atoi(args[1])
	seed, errSeed := strconv.Atoi(args[2])
	ts.Check(errors.Join(errRows, errSeed))
	random, text := sdk.Key(seed).Rand(), []byte("u,v,y,z\n")
	var u, y, z float64
	for i := range rows {
		if i%4 == 0 {
			u = math.Round(4000*random.Float64()-2000) / 1000
		}
		v := math.Round(1000*random.NormFloat64()) / 1000
		text = fmt.Appendf(text, "%g,%g,%.4f,%.4f\n", u, v, y+0.02*random.NormFloat64(), z+0.02*random.NormFloat64())
		y, z = 0.7*y+math.Tanh(u), 0.5*z+0.3*y+0.4*v
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o666))
}
