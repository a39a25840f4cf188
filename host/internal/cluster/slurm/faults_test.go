package slurm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// wrap puts shell text between gpx and one of Slurm's programs, which it can call as $real. It may leave
// files in $notes.
func (s site) wrap(program, text string) {
	path, err := exec.LookPath(program)
	s.must(err)
	script := fmt.Sprintf("#!/bin/bash\nreal=%s notes=%s\n%s\n", quote(path), quote(s.wrappers), text)
	// A file that this process had open for writing could not be run while another test's fork holds it.
	s.exec("sh", "-c", `printf %s "$1" >"$0" && chmod +x "$0"`, filepath.Join(s.wrappers, program), script)
}

func (s site) awaitNote(name string) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		_, err := os.Stat(filepath.Join(s.wrappers, name))
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			s.Fatal(err)
		}
	}
}

// The wrappers make the private cluster a second one, "east", which only --clusters reaches.
func TestJobsAreFollowedToTheClusterThatSbatchChose(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	const strip = `args=(); for a; do if [ "$a" = --clusters=east ]; then east=1; else args+=("$a"); fi; done; `
	s.wrap("sbatch", strip+`[[ $east || $* != *--dependency* ]] && echo "$("$real" "${args[@]}");east"`)
	s.wrap("squeue", strip+`[ "$east" ] || exit 0; echo "CLUSTER: east"; "$real" "${args[@]}"; touch "$notes/polled"`)
	s.wrap("scancel", strip+`[ "$east" ] || exit 0; "$real" "${args[@]}"`)
	d, array := s.startHeld()
	s.awaitNote("polled")
	s.must(d.cmd.Process.Signal(syscall.SIGKILL))
	d.ends(-1, "as Slurm job "+array+" on east")

	s.wrap("squeue", strip+`[ "$east" ] || exit 0; "$real" "${args[@]}"; touch "$notes/again"`)
	d = s.start()
	s.awaitNote("again")
	s.must(d.cmd.Process.Signal(os.Interrupt))
	d.ends(130, "interrupted")
	s.await("%F", "^$")

	s.setState("UP")
	s.start().ends(0, "4 of 4 ended")
	s.matchesLocalRun()
}

func TestAnInterruptDuringASlowSubmissionCancelsTheJobs(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	s.wrap("sbatch", `"$real" "$@"; touch "$notes/queued"; sleep 3`)
	s.setState("DOWN")
	d := s.start()
	s.awaitNote("queued")
	s.must(d.cmd.Process.Signal(os.Interrupt))
	d.ends(130, "interrupted")
	s.await("%F", "^$")
}

func TestALostTerminalLeavesTheJobsToFinish(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	s.wrap("sbatch", `"$real" "$@"; touch "$notes/queued"; sleep 0.5`)
	s.setState("DOWN")
	d := s.start()
	s.awaitNote("queued")
	s.must(d.cmd.Process.Signal(syscall.SIGHUP))
	d.ends(130, "submitted the merge")
	s.setState("UP")
	s.await("%F", "^$")
	s.matchesLocalRun()
}

func TestTheReasonForWaitingIsShown(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	s.wrap("squeue", `[ -e "$notes/listed" ] && touch "$notes/read"; "$real" "$@" | tee "$notes/out"; `+
		`! grep -q PartitionDown "$notes/out" || touch "$notes/listed"`)
	d, _ := s.startHeld()
	s.awaitNote("read")
	s.must(d.cmd.Process.Signal(os.Interrupt))
	d.ends(130, `4 waiting \(PartitionDown\), 0 running`)
}

// The wrappers stand in for a short MinJobAge, since Slurm itself purges jobs only once a minute.
func TestAnEndingIsRememberedAfterSlurmForgetsIt(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	s.wrap("squeue", `touch "$notes/told"; "$real" "$@" | grep -vxFf "$notes/told" | tee "$notes/out"
if grep '|1|FAILED' "$notes/out" >>"$notes/told"; then touch "$notes/forgotten"; fi`)
	d, array := s.startHeld()
	s.take("model.gpx")
	s.exec("scontrol", "hold", array+"_4")
	s.setState("UP")
	s.awaitNote("forgotten")
	s.exec("scontrol", "release", array+"_4")
	d.ends(1, `shard 1/4 \(Slurm task \w+\) failed; its log`)
}

func TestTasksThatAreForgottenAtOnceAreJudgedByTheirFiles(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	s.wrap("squeue", `"$real" "$@" | grep -vE 'COMPLETED|CANCELLED'; true`)
	d, array := s.startHeld()
	s.exec("scancel", array+"_3")
	s.setState("UP")
	d.ends(1, `shard 3/4 .* Slurm no longer lists it .*MinJobAge.* only shard 3\n`)
	s.await("%F", "^$")
	s.start().ends(0, "submitted shard 3 of 4")
	s.matchesLocalRun()
}
