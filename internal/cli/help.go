package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustwise/clustwise"
)

// flagSections groups the flags that commands share. A flag is listed in the first section that registers it.
var flagSections = []struct {
	heading  string
	register func(*pflag.FlagSet)
}{
	{"Output", func(fs *pflag.FlagSet) {
		new(outputFlags).register(fs)
		registerDetailsFlag(fs)
	}},
	{"Reading the file", func(fs *pflag.FlagSet) { new(readFlags).register(fs) }},
	{"Columns and distances", func(fs *pflag.FlagSet) { new(inputFlags).register(fs) }},
	{"Indexes", func(fs *pflag.FlagSet) { registerIndexFlags(fs, new(clustwise.Options)) }},
	{"Running", func(fs *pflag.FlagSet) { registerRunFlags(fs, new(clustwise.Options)) }},
}

// enableHelpSections makes --help list the flags under headings.
func enableHelpSections(root *cobra.Command) {
	cobra.AddTemplateFunc("flagsHelp", formatFlagsHelp)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ".LocalFlags.FlagUsages", "flagsHelp .LocalFlags", 1))
}

// formatFlagsHelp describes a command's own flags, and then each section's. A short list is not divided.
func formatFlagsHelp(all *pflag.FlagSet) string {
	const width, maxUngroupedFlags = 100, 15
	shared, sharedCount := map[string]string{}, 0
	for _, section := range flagSections {
		var fs pflag.FlagSet
		section.register(&fs)
		fs.VisitAll(func(flag *pflag.Flag) {
			if shared[flag.Name] == "" && all.Lookup(flag.Name) != nil {
				shared[flag.Name] = section.heading
				sharedCount++
			}
		})
	}
	if sharedCount <= maxUngroupedFlags {
		clear(shared)
	}
	formatSection := func(heading string) string {
		var fs pflag.FlagSet
		all.VisitAll(func(flag *pflag.Flag) {
			if shared[flag.Name] == heading {
				fs.AddFlag(hideBooleanValue(*flag))
			}
		})
		return fs.FlagUsagesWrapped(width)
	}
	var help strings.Builder
	help.WriteString(formatSection(""))
	for _, section := range flagSections {
		if flags := formatSection(section.heading); flags != "" {
			fmt.Fprintf(&help, "\n%s:\n%s", section.heading, flags)
		}
	}
	return help.String()
}

// hideBooleanValue returns a flag that pflag prints without "[=true|false]", which it adds if Value has IsBoolFlag.
func hideBooleanValue(flag pflag.Flag) *pflag.Flag {
	if flag.Value.Type() == "bool" {
		flag.Value = struct{ pflag.Value }{flag.Value}
	}
	return &flag
}
