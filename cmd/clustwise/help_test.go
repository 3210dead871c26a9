package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/clustwise/clustwise/internal/cli"
)

func TestEveryCommandShowsAnExampleThatParses(t *testing.T) {
	root := cli.NewCommand()
	for _, cmd := range slices.Concat(root.Commands(), []*cobra.Command{root}) {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.FieldsFuncSeq(cmd.Example, func(r rune) bool { return r == '\n' || r == '|' }) {
			line, _, _ = strings.Cut(line, " > ")
			shown, args, err := cli.NewCommand().Find(strings.Fields(line)[1:])
			if err == nil && !strings.Contains(line, "'") { // Quotes would need a shell.
				if err = shown.ParseFlags(args); err == nil {
					err = shown.ValidateArgs(shown.Flags().Args())
				}
			}
			if err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

func TestHelpShowsSwitchesWithoutAValue(t *testing.T) {
	root := cli.NewCommand()
	for _, cmd := range append(root.Commands(), root) {
		if strings.Contains(cmd.UsageString(), "true|false") {
			t.Errorf("the help of %s shows a value for a boolean flag", cmd.Name())
		}
	}
}
