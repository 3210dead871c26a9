package main

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preamble = `Third-party notices

The clustwise program contains the works below, and each report.html contains Apache ECharts and
ZRender.
"go run ./tools/release notices" writes this file.

- The Go runtime and standard library are under the same licence as golang.org/x/sys.
- PDF figures embed the Liberation fonts, whose licence is under codeberg.org/go-fonts/liberation.
- Portions of this software are copyright The FreeType Project (www.freetype.org) and the Freetype-Go
  authors. All rights reserved. They are used under the FreeType License, not the GPL.
- examples/README.md, which "clustwise example --out DIR" writes, credits the example tables.
`

var licenceFilePattern = regexp.MustCompile(`(?i)^(third_party_|un)?licen[sc]e|^(copying|notice|patents)`)

// writeNotices writes the licences of all that is linked into the command on any platform, each text once.
func writeNotices(w io.Writer) error {
	directories, err := listLinkedDirectories()
	if err != nil {
		return err
	}
	directories["Apache ECharts with ZRender"] = filepath.Join("report", "page", "echarts")
	var texts []string
	holders := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(directories)) {
		files, err := readLicenceFiles(os.DirFS(directories[name]))
		if err != nil {
			return err
		}
		for _, file := range slices.Sorted(maps.Keys(files)) {
			text := files[file]
			if holders[text] == nil {
				texts = append(texts, text)
			}
			holders[text] = append(holders[text], name+": "+file)
		}
	}
	notices, rule := preamble, strings.Repeat("=", 100)
	for _, text := range texts {
		notices += fmt.Sprintf("\n%s\n%s\n%s\n\n%s\n", rule, strings.Join(holders[text], "\n"), rule, text)
	}
	_, err = io.WriteString(w, notices)
	return err
}

// listLinkedDirectories returns, by import path, the directory of each linked package and of its parents in its module.
func listLinkedDirectories() (map[string]string, error) {
	const format = "{{if and .Module (not .Module.Main)}}{{.ImportPath}}\t{{.Module.Path}}\t{{.Module.Dir}}{{end}}"
	directories := map[string]string{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			list := exec.Command("go", "list", "-deps", "-f", format, "./cmd/clustwise")
			list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system,
				"GOARCH="+processor), os.Stderr
			output, err := list.Output()
			if err != nil {
				return nil, err
			}
			for line := range strings.Lines(string(output)) {
				fields := strings.Split(strings.TrimSpace(line), "\t")
				pkg, module, root := fields[0], fields[1], fields[2]
				if files, _ := readLicenceFiles(os.DirFS(root)); len(files) == 0 {
					return nil, fmt.Errorf("found no licence in %s", module)
				}
				for ; len(pkg) >= len(module); pkg = pkg[:max(0, strings.LastIndex(pkg, "/"))] {
					directories[pkg] = filepath.Join(root, pkg[len(module):])
				}
			}
		}
	}
	return directories, nil
}

// readLicenceFiles returns the texts of a directory's licence files, and of the files in its directories of licences.
func readLicenceFiles(directory fs.FS) (map[string]string, error) {
	files := map[string]string{}
	return files, fs.WalkDir(directory, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && !licenceFilePattern.MatchString(name):
			return fs.SkipDir
		case entry.IsDir() || !licenceFilePattern.MatchString(name) || strings.HasSuffix(name, ".go"):
			return nil
		case name == "licenses/gpl.txt": // Freetype-Go offers a choice.
			return nil
		}
		text, err := fs.ReadFile(directory, name)
		files[name] = strings.Trim(strings.ToValidUTF8(strings.ReplaceAll(string(text), "\r", ""), "?"), "\n")
		return err
	})
}
