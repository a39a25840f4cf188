package defaults

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestPlainDefaultsReachTheSearch(t *testing.T) {
	const plain = "kernels: [rq]\ninducing: 300\njitter: 0.001\n"
	const changes = "further-candidates: [lags with rbf]\nsearch-inducing: [10, 20]\njitters: [0.1]\n"
	for text, want := range map[string]string{
		plain:           "[statespace(criterion=free-run) noe] [300] [0.001]",
		plain + changes: "[lags with rbf] [10 20] [0.1]",
		"samples: 5\n":  "[statespace(criterion=free-run) lags with linear + rbf noe] [100 200 400] [1e-06 1e-08]",
	} {
		path := filepath.Join(t.TempDir(), "defaults.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		d, err := Load(path)
		if got := fmt.Sprint(d.FurtherCandidates, d.SearchInducing, d.Jitters); err != nil || got != want {
			t.Errorf("%q gives %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestCandidatesAreRead(t *testing.T) {
	for entry, want := range map[string][2]string{
		"lags":                               {"", ""},
		" Lags  WITH linear + rq ":           {"", "linear + rq"},
		"mine(a=1, b=2) with rbf(on=[u, y])": {"mine(a=1, b=2)", "rbf(on=[u, y])"},
	} {
		if approximation, kernel := SplitCandidate(entry); [2]string{approximation, kernel} != want {
			t.Errorf("%q gives %q and %q", entry, approximation, kernel)
		}
	}
	for text, sound := range map[string]bool{
		"further-candidates: []":  true,
		"candidates: []":          false,
		`candidates: [""]`:        false,
		"candidates: [lags with]": false,
	} {
		path := filepath.Join(t.TempDir(), "defaults.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); (err == nil) != sound {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
