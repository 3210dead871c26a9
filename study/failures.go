package study

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/indexing"
)

// A FailureGroup is the data sets on which one method, or the whole run, failed for one reason.
type FailureGroup struct {
	Method   string // Empty if the data sets gave no result at all.
	Reason   string
	Datasets []string
}

// GroupFailures merges the failures that have the same method and, file names aside, the same reason.
// The groups of one method are adjacent, and no reason contains an absolute path.
func GroupFailures(failures []Failure) (groups []FailureGroup) {
	getSharedReason := func(f Failure) string {
		if f.File == "" {
			return removeDirectories(f.Reason)
		}
		return strings.ReplaceAll(removeDirectories(f.Reason), f.File, "the file")
	}
	for _, ofMethod := range indexing.GroupBy(failures, func(f Failure) string { return f.Method }) {
		for _, members := range indexing.GroupBy(ofMethod, getSharedReason) {
			group := FailureGroup{Method: members[0].Method, Reason: getSharedReason(members[0])}
			if len(members) == 1 {
				group.Reason = removeDirectories(members[0].Reason)
			}
			group.Datasets = listDistinct(members, func(f Failure) string { return f.Dataset })
			groups = append(groups, group)
		}
	}
	return groups
}

// directoryPatterns match a delimiter and then the directories of an absolute Unix or Windows path.
// Only a quoted path may contain spaces.
var directoryPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(["'])(?:[A-Za-z]:)?[/\\](?:[^"'/\\\n]*[/\\])+`),
	regexp.MustCompile(`(^|[\s(=])(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+`),
}

// removeDirectories reduces each absolute path in a message to its base name, because reports are shared.
// It also reduces the known paths, which may be relative or contain spaces.
func removeDirectories(message string, knownPaths ...string) string {
	for _, path := range knownPaths {
		if absolute, err := filepath.Abs(path); err == nil {
			message = strings.ReplaceAll(message, absolute, filepath.Base(path))
		}
		message = strings.ReplaceAll(message, path, filepath.Base(path))
	}
	for _, pattern := range directoryPatterns {
		message = pattern.ReplaceAllString(message, "$1")
	}
	return message
}
