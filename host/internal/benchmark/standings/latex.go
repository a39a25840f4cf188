package standings

import (
	"fmt"
	"io"
	"strings"

	"github.com/gpx/gpx/host/internal/words"
)

// asText makes LaTeX set each character as itself. Braces keep [ and * from the \\ before them, and break ligatures.
var asText = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	"`", `\textasciigrave{}`, `"`, `\texttt{\char34}`, `[`, `{[}`, `]`, `{]}`, `*`, `{*}`, `--`, `-{}-{}`,
	"\n", " ", "\t", " ",
)

// WriteLaTeX writes the tables for a document to input. They need no package.
func (r Result) WriteLaTeX(w io.Writer) error {
	text := func(s string) string { return asText.Replace(words.Printable(s)) }
	var b strings.Builder
	fmt.Fprintf(&b, "%% %s\n%% %s\n", text(r.headline()), legend)
	for _, g := range r.Groups {
		for _, s := range sheetsOf(g) {
			columns := strings.Repeat("l", s.names) + strings.Repeat("r", len(s.rows[0])-s.names)
			b.WriteString("\n\\begin{table}\n\\centering\\footnotesize\n")
			fmt.Fprintf(&b, "\\caption{%s: %s}\n", text(g.Name), text(s.title))
			fmt.Fprintf(&b, "\\begin{tabular}{%s}\n\\hline\n", columns)
			for i, row := range s.rows {
				for j := range row {
					row[j] = text(row[j])
				}
				if fmt.Fprintf(&b, "%s \\\\\n", strings.Join(row, " & ")); i == 0 {
					b.WriteString("\\hline\n")
				}
			}
			b.WriteString("\\hline\n\\end{tabular}\n\\end{table}\n")
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
