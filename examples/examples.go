// Package examples holds the example tables, so that the command has them outside a checkout.
package examples

import "embed"

// Files holds the tables, the example methods, and README.md, which credits their sources.
//
//go:embed *.csv README.md external_*
var Files embed.FS

// A Table is the file NAME.csv of [Files].
type Table struct{ Name, Summary string }

// Tables lists the tables to cluster.
func Tables() []Table {
	return []Table{
		{"iris", "150 iris flowers; classes in species"},
		{"crabs", "200 rock crabs; classes in group"},
		{"faithful", "272 eruptions of the Old Faithful geyser"},
		{"quakes", "1,000 earthquakes near Fiji"},
		{"rings", "600 points on three rings; classes in shape"},
		{"moons", "400 points on two arcs; classes in shape"},
	}
}
