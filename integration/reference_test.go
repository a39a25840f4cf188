package integration

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gpx/gpx/internal/testbin"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

func TestReferenceIsCurrent(t *testing.T) {
	r := reference{t: t}
	r.write()
	path := filepath.Join(testbin.Root(t), "docs", "reference.md")
	if *update {
		if err := os.WriteFile(path, []byte(r.page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	committed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(committed), r.page.String()); diff != "" {
		t.Errorf("docs/reference.md is stale; run 'make docs' (-page +programs):\n%s", diff)
	}
}

// A reference is the page of flags, job keys and components, made of what the programs print.
type reference struct {
	t    *testing.T
	page strings.Builder
	job  jsonschema.Schema
	data []option // the flags that say how a file is read, which are all those of gpx inspect
}

type option struct{ short, name, value, help string }

var (
	optionLine  = regexp.MustCompile(`(?m)^ +(-\w, )?--(\S+)( \S+)?  +(.*)$`)
	commandLine = regexp.MustCompile(`(?m)^  (\S+)`)
	localDetail = regexp.MustCompile(`(?m)^  (plugin|pin) .*\n`)
	markdown    = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)
)

func (r *reference) write() {
	r.decode(&r.job, "config", "schema")
	r.data = options(r.gpx("inspect", "--help"))
	help := r.gpx("--help")

	r.add("# Reference")
	r.add("`make docs` writes this page from `gpx COMMAND --help`, `gpx config` and `gpx plugin describe`. " +
		"Do not edit it.")
	r.add("[Common flags](#common-flags) · [Data flags](#data-flags) · [Commands](#commands) · " +
		"[Components](#components) · [Defaults](#defaults)")
	r.add("## Common flags")
	r.add("Every command takes these. A [job file](commands.md#job-files) names a flag without its dashes.")
	r.table(options(help))
	isSection := func(key string) bool { return slices.Contains(commands(help), key) }
	topLevel := slices.DeleteFunc(keys(&r.job), isSection)
	r.add("Beside its sections, a job file takes the keys %s.", quoted(topLevel))
	r.add("## Data flags")
	r.add("These say how a [data file](data.md) is read.")
	r.table(r.data)
	r.add("## Commands")
	for _, name := range commands(help) {
		r.command([]string{name}, r.job.Properties[name])
	}
	r.components()
	r.add("## Defaults")
	r.add("```yaml\n%s```", r.gpx("config", "defaults"))
}

// command describes a command, or each of a group. Its section is nil if a job cannot run it.
func (r *reference) command(words []string, section *jsonschema.Schema) {
	help := r.gpx(append(slices.Clone(words), "--help")...)
	if members := commands(help); len(members) > 0 {
		for _, name := range members {
			var inner *jsonschema.Schema
			if section != nil {
				inner = section.Properties[name]
			}
			r.command(append(slices.Clone(words), name), inner)
		}
		return
	}
	summary, rest, _ := strings.Cut(help, "\n")
	arguments, _, _ := strings.Cut(rest, "\nUsage:")
	r.add("### gpx %s", strings.Join(words, " "))
	r.add("%s", summary)
	r.add("```\n%s\n%s```", strings.TrimSpace(paragraph(help, "Usage:")), arguments)
	r.add("```sh\n%s\n```", strings.ReplaceAll(strings.TrimSpace(paragraph(help, "Examples:")), "\n  ", "\n"))

	all := options(help)
	own := slices.DeleteFunc(slices.Clone(all), func(o option) bool { return slices.Contains(r.data, o) })
	if len(all)-len(own) == len(r.data) {
		r.table(own)
		r.add("It takes the [data flags](#data-flags).")
	} else {
		r.table(all)
	}
	if section != nil {
		further := slices.DeleteFunc(keys(section.AnyOf[0]), func(key string) bool {
			return slices.ContainsFunc(all, func(o option) bool { return o.name == key })
		})
		name := strings.Join(words, ".")
		r.add("In a job it is the section `%s`, whose keys are its flags and %s.", name, quoted(further))
	}
}

func (r *reference) components() {
	var list struct {
		Components []struct{ Kind, Name, Help string }
	}
	r.decode(&list, "plugin", "list", "--json")
	r.add("## Components")
	r.add("Give an option or a parameter as in `'tcmc(threshold=1e-4)'`, or with `--set tcmc.threshold=1e-4`.")
	for _, c := range list.Components {
		_, details, _ := strings.Cut(r.gpx("plugin", "describe", c.Name), "\n")
		r.add("### %s %s", c.Kind, c.Name)
		r.add("%s", markdown.Replace(c.Help))
		if details = strings.Trim(localDetail.ReplaceAllString(details, ""), "\n"); details != "" {
			r.add("```\n%s\n```", details)
		}
	}
}

// add appends a paragraph.
func (r *reference) add(format string, args ...any) {
	if r.page.Len() > 0 {
		r.page.WriteString("\n")
	}
	fmt.Fprintf(&r.page, format+"\n", args...)
}

func (r *reference) table(list []option) {
	if len(list) > 0 {
		r.add("| Flag | Meaning |\n| --- | --- |")
	}
	for _, o := range list {
		fmt.Fprintf(&r.page, "| `%s--%s%s` | %s |\n", o.short, o.name, o.value, markdown.Replace(o.help))
	}
}

// gpx runs the program where it finds no plugins or defaults but the shipped ones.
func (r *reference) gpx(args ...string) string {
	cmd := exec.CommandContext(r.t.Context(), filepath.Join(testbin.Dir(r.t), "gpx"), args...)
	cmd.Dir = r.t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir}
	cmd.Stderr = r.t.Output()
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("gpx %s: %v", strings.Join(args, " "), err)
	}
	return string(out)
}

func (r *reference) decode(value any, args ...string) {
	if err := json.Unmarshal([]byte(r.gpx(args...)), value); err != nil {
		r.t.Fatal(err)
	}
}

// paragraph returns the lines of a help text from under a heading to the next empty one.
func paragraph(help, heading string) string {
	_, text, _ := strings.Cut(help, "\n"+heading+"\n")
	text, _, _ = strings.Cut(text, "\n\n")
	return text
}

func options(help string) (list []option) {
	for _, m := range optionLine.FindAllStringSubmatch(paragraph(help, "Flags:"), -1) {
		if m[2] != "help" {
			list = append(list, option{short: m[1], name: m[2], value: m[3], help: m[4]})
		}
	}
	return list
}

// commands lists those of a group, but for cobra's own.
func commands(help string) (names []string) {
	for _, m := range commandLine.FindAllStringSubmatch(paragraph(help, "Available Commands:"), -1) {
		if m[1] != "help" && m[1] != "completion" {
			names = append(names, m[1])
		}
	}
	return names
}

func keys(s *jsonschema.Schema) []string { return slices.Sorted(maps.Keys(s.Properties)) }

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
