package slurm

import (
	"fmt"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/words"
)

// quote returns words as a shell must see them to take each as text.
func quote(texts ...string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = words.Shell(text)
	}
	return strings.Join(quoted, " ")
}

// argumentsOf returns the flags and the arguments that give the fields their values.
func argumentsOf(fields []config.Field) (flags, args []string) {
	for _, f := range fields {
		for _, item := range f.Items() {
			if f.Is("arg") {
				args = append(args, item)
				continue
			}
			if f.Type() == "list" && (item == "" || strings.ContainsAny(item, ",\"\n")) { // The flag is read as CSV.
				item = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
			}
			flags = append(flags, "--"+f.Name+"="+item)
		}
	}
	return flags, args
}

// script returns a batch script that runs shell text in a folder. It has no #SBATCH lines, whose
// quoting differs from a shell's: all that goes to sbatch as arguments.
func script(folder, commands string) string {
	return "#!/bin/sh\nset -e\ncd " + quote(folder) + "\n" + commands + "\n"
}

func (s *study) shardCommand(program string, fields []config.Field) string {
	const index = `"$SLURM_ARRAY_TASK_ID"`
	flags, args := argumentsOf(fields)
	part := quote(s.path(partPrefix)) + index + partSuffix
	return fmt.Sprintf("exec %s %s --shard=%s/%d --out=%s -- %s",
		quote(program, s.id.Command), quote(flags...), index, s.count, part, quote(args...))
}

// mergeCommands leave a summary only if the merge succeeds. A setting that no shard read may be for another step
// of the job, and so is left for the run to check.
func (s *study) mergeCommands(program string, fields []config.Field) string {
	flags, _ := argumentsOf(fields)
	flags = append(flags, "--allow-unread")
	parts := make([]string, s.count)
	for i := range parts {
		parts[i] = s.part(i + 1)
	}
	return fmt.Sprintf("%s %s -- %s > %s.new\nmv %[4]s.new %[4]s",
		quote(program, "merge"), quote(flags...), quote(parts...), quote(s.path(summaryName)))
}
