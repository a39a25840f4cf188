package sdk

import (
	"math"
	"strings"
	"testing"
)

func TestDeclarationsThatTheHostCouldNotUseAreRefused(t *testing.T) {
	for want, info := range map[string]Info{
		`"my kernel" is not a name`:  {Name: "my kernel"},
		`"a.b" is not a name`:        {Name: "k", Options: []Option{Bool("a.b", true, "").Option}},
		"finite Min ≤ Default ≤ Max": {Name: "k", Parameters: []Parameter{{Name: "p", Default: 1}}},
		"sdk.Unbounded":              {Name: "k", Options: []Option{Float("o", 1, 0, math.Inf(1), "").Option}},
		"below the least":            {Name: "k", Options: []Option{Int("o", 0, 1, 9, "").Option}},
		`unknown value "c"`:          {Name: "k", Options: []Option{Choice("o", "c", []string{"a", "b"}, "").Option}},
		"declared twice":             {Name: "k", Parameters: []Parameter{{Name: "p"}, {Name: "P"}}},
	} {
		if err := info.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %s", err, want)
		}
	}
}
