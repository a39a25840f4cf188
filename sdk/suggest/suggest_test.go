package suggest

import "testing"

func TestUnknown(t *testing.T) {
	valid := []string{"linear", "matern12", "matern52"}
	for name, want := range map[string]string{
		"matern25": `unknown kernel "matern25"; did you mean "matern52"?`,
		"LINEAR":   `unknown kernel "LINEAR"; did you mean "linear"?`,
		"x":        `unknown kernel "x"; choose from "linear", "matern12", "matern52"`,
	} {
		if got := Unknown("kernel", name, valid).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
