package scaffold

import (
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

// TakesLocalSDK reports whether a replacement points a module at a copy of the SDK on its author's machine.
func TakesLocalSDK(r *modfile.Replace) bool { return r.Old.Path == modulePath && r.New.Version == "" }

// Adopt makes the module in dir, whose go.mod is mod, build on this copy of the SDK in place of its author's.
// It takes over the requirements and checksums that a later release has added.
func (s Source) Adopt(dir string, mod *modfile.File) error {
	theirs, err := readModule(s.Dir)
	if err != nil {
		return err
	}
	for _, r := range slices.Clone(mod.Replace) {
		if TakesLocalSDK(r) {
			err = errors.Join(err, mod.DropReplace(r.Old.Path, r.Old.Version))
		}
	}
	err = errors.Join(err, mod.AddReplace(modulePath, "", SDKLink, ""))
	if mod.Go == nil || version.Compare("go"+mod.Go.Version, "go"+theirs.Go.Version) < 0 {
		err = errors.Join(err, mod.AddGoStmt(theirs.Go.Version))
	}
	for _, wanted := range theirs.Require {
		satisfies := func(r *modfile.Require) bool {
			return r.Mod.Path == wanted.Mod.Path && semver.Compare(r.Mod.Version, wanted.Mod.Version) >= 0
		}
		if !slices.ContainsFunc(mod.Require, satisfies) {
			err = errors.Join(err, mod.AddRequire(wanted.Mod.Path, wanted.Mod.Version))
		}
	}
	mod.Cleanup()
	own, _ := os.ReadFile(filepath.Join(dir, "go.sum")) // The go command names any checksum that is lacking.
	sums, errSums := os.ReadFile(filepath.Join(s.Dir, "go.sum"))
	return errors.Join(err, errSums,
		os.WriteFile(filepath.Join(dir, "go.mod"), modfile.Format(mod.Syntax), 0o666),
		os.WriteFile(filepath.Join(dir, "go.sum"), fmt.Appendf(own, "\n%s", sums), 0o666),
		s.link(filepath.Join(dir, SDKLink)))
}
