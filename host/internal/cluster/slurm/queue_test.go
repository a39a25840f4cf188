package slurm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheJobIDIsFoundAmongBanners(t *testing.T) {
	dir := t.TempDir()
	const script = "#!/bin/sh\nprintf %s \"$ANSWER\"\n"
	if err := os.WriteFile(filepath.Join(dir, "sbatch"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	for answer, want := range map[string]string{
		"73\n":        "73 ",
		"73;east-1\n": "73 east-1",
		"Account 12; 300 hours left\n\n73\nWarning: 2 nodes are down; sorry\n": "73 ",
		"Hours left:\n300\n73;east\r\n":                                        "73 east",
		"Submitted batch job 73 on cluster east\nHours left:\n300\n":           "73 east",
	} {
		t.Setenv("ANSWER", answer)
		var q queue
		if id, err := q.submit(t.Context(), "job.sh"); err != nil || id+" "+q.cluster != want {
			t.Errorf("%q gives job %q on %q and the error %v, want %q", answer, id, q.cluster, err, want)
		}
	}
	t.Setenv("ANSWER", "Account 12 is closed\n")
	_, err := new(queue).submit(t.Context(), "job.sh")
	if err == nil || !strings.Contains(err.Error(), `no job id, but "Account 12 is closed`) {
		t.Errorf("the error is %v", err)
	}
}
