//go:build unix

// Package commandtest runs the command study as a process, since its tests kill it.
package commandtest

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/clustwise/clustwise/internal/cli"
	"github.com/clustwise/clustwise/internal/platform/outdir"
)

// TestMain lets the test binary act as clustwise, and as a user's method.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && slices.Contains([]string{"study", "report", "cluster"}, os.Args[1]):
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	case len(os.Args) > 1 && os.Args[1] == "method":
		assignRoundRobin()
	default:
		os.Exit(m.Run())
	}
}

// assignRoundRobin assigns row i to cluster i mod K. If it can remove the file "kill", it kills its caller.
func assignRoundRobin() {
	if os.Remove("kill") == nil {
		_ = syscall.Kill(os.Getppid(), syscall.SIGKILL)
	}
	k, _ := strconv.Atoi(os.Args[len(os.Args)-2])
	rows, _ := csv.NewReader(os.Stdin).ReadAll()
	for i := range rows[1:] {
		fmt.Println(i % k)
	}
}

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// setUpStudy moves to a new directory with a manifest of four small tables, and returns a study's arguments.
func setUpStudy(t *testing.T) []string {
	t.Helper()
	directory := filepath.Join(t.TempDir(), "it's 100% $odd")
	if err := os.Mkdir(directory, 0o777); err != nil {
		t.Fatal(err)
	}
	t.Chdir(directory)
	manifest := "file,truth,name\n"
	for i, name := range []string{"plain", "=1+1", "../../up", "</script>Γ"} {
		content := "x,y,class\n"
		for row := range 40 + 5*i {
			content += fmt.Sprintf("%d,%d,c%d\n", row*row%17+9*(row%3), row*(i+5)%13, row%3)
		}
		writeFile(t, fmt.Sprint(i, ".csv"), content)
		manifest += fmt.Sprintf("%d.csv,class,%s\n", i, name)
	}
	writeFile(t, "sets.csv", manifest)
	return []string{"sets.csv", "--methods=kmeans,average", "--random=3", "--figures=svg",
		"--param=starts=2", "--param=kmeans.starts=3"}
}

func newCommand(t *testing.T, args []string, extraArgs ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), getExecutable(t), slices.Concat([]string{"study"}, args, extraArgs)...)
}

func getExecutable(t *testing.T) string {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// runStudy runs the command to its end, and returns all that it printed.
func runStudy(t *testing.T, status int, args []string, extraArgs ...string) string {
	t.Helper()
	c := newCommand(t, args, extraArgs...)
	output, err := c.CombinedOutput()
	if c.ProcessState.ExitCode() != status {
		t.Fatalf("%v ended with %v, expected status %d:\n%s", c.Args[1:], err, status, output)
	}
	return string(output)
}

// readStudyFiles returns the visible files of a study, without their timings and Slurm's logs.
func readStudyFiles(t *testing.T, directory string) map[string]string {
	t.Helper()
	files, timings := map[string]string{}, regexp.MustCompile(`"seconds":\{[^}]*\}`)
	err := fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(name, "slurm/") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(directory, name))
		if bytes.Contains(content, []byte(`"seconds":{`)) {
			content = timings.ReplaceAll(content, nil)
		}
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func assertSameFiles(t *testing.T, expected, actual string) {
	t.Helper()
	if diff := cmp.Diff(readStudyFiles(t, expected), readStudyFiles(t, actual)); diff != "" {
		t.Errorf("%s differs from %s:\n%.2000s", actual, expected, diff)
	}
}

func TestDatasetHasTheFilesOfCompare(t *testing.T) {
	runStudy(t, 0, setUpStudy(t), "--out=out")
	for _, name := range []string{"report.html", "labels.csv", "segments.csv", "profile.csv", "rules.sql"} {
		if paths, _ := filepath.Glob(filepath.Join("out", "*", "plain", name)); len(paths) != 1 {
			t.Errorf("the data set has no %s", name)
		}
	}
}

func TestResumeAfterKillsGivesTheSameFiles(t *testing.T) {
	args := setUpStudy(t)
	start := time.Now()
	runStudy(t, 0, args, "--out=unbroken")
	duration := time.Since(start)
	for tenths := range time.Duration(8) {
		c := newCommand(t, args, "--out=killed")
		if err := c.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(duration * (tenths + 2) / 12)
		_, _ = c.Process.Kill(), c.Wait()
	}
	runStudy(t, 0, args, "--out=killed")
	assertSameFiles(t, "unbroken", "killed")
	if output := runStudy(t, 0, args, "--out=killed"); !strings.Contains(output, "reused the results of 4 data sets") {
		t.Errorf("a finished study was not reused:\n%s", output)
	}
}

func TestShardsAndTheTableAloneGiveTheSameResults(t *testing.T) {
	args := setUpStudy(t)
	runStudy(t, 0, args, "--out=local")
	for _, shard := range []string{"3/3", "1/3", "2/3"} {
		runStudy(t, 0, args, "--out=sharded", "--shard="+shard)
	}
	if output := runStudy(t, 0, args, "--out=sharded"); !strings.Contains(output, "reused the results of 4") {
		t.Errorf("the merge did not reuse the shards:\n%s", output)
	}
	assertSameFiles(t, "local", "sharded")

	runStudy(t, 0, nil, "--from=local/results.csv", "--out=again", "--figures=svg")
	runStudy(t, 0, nil, "--from=sharded/results.csv", "--out=sharded", "--figures=none")
	local, again := readStudyFiles(t, "local"), readStudyFiles(t, "again")
	if again["results.csv"] != local["results.csv"] ||
		readStudyFiles(t, "sharded")["results.csv"] != local["results.csv"] ||
		again["study.json"] != regexp.MustCompile(` *"folder": .*\n`).ReplaceAllString(local["study.json"], "") {
		t.Errorf("--from changed the results:\n%s", cmp.Diff(local["study.json"], again["study.json"]))
	}
	if _, err := os.Stat("up"); err == nil || !strings.Contains(local["results.csv"], "\n'=1+1,kmeans,3,") {
		t.Errorf("a data set's name left the directory or stayed a formula:\n%s", local["results.csv"])
	}
}

func TestABadDataSetLeavesTheRest(t *testing.T) {
	args := setUpStudy(t)
	writeFile(t, "0.csv", "x,y,class\n1,2,a\n2,oops,b\n3,4,a\n5,1,b\n")
	output := runStudy(t, 1, args, "--out=out")
	rows := strings.Count(readStudyFiles(t, "out")["results.csv"], "\n")
	if rows != 1+3*2 || !strings.Contains(output, "oops") {
		t.Errorf("results.csv has %d lines, expected 7, and the output must quote the cell:\n%s", rows, output)
	}
}

func TestASecondStudyIsLockedOut(t *testing.T) {
	args := setUpStudy(t)
	unlock, err := outdir.Lock("out", "study")
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	if output := runStudy(t, 1, args, "--out=out"); !strings.Contains(output, outdir.ErrLocked.Error()) {
		t.Errorf("the message does not name the lock:\n%s", output)
	}
	runStudy(t, 0, args, "--out=out", "--shard=1/4")
}

func TestAnotherCommandsResultsAreKept(t *testing.T) {
	args := setUpStudy(t)
	for directory, study := range map[string]string{"first": "first", "second/datasets/plain": "second"} {
		cluster := exec.CommandContext(t.Context(), getExecutable(t),
			"cluster", "0.csv", "--truth=class", "--method=ward", "--out="+directory)
		if output, err := cluster.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		before := readStudyFiles(t, directory)
		output := runStudy(t, 1, args, "--out="+study)
		if !strings.Contains(output, "another command") || !cmp.Equal(before, readStudyFiles(t, directory)) {
			t.Errorf("%s has changed, or the message does not name the cause:\n%s", directory, output)
		}
	}
}

func TestTotalFailureCallsTheOldPageStale(t *testing.T) {
	args := setUpStudy(t)
	runStudy(t, 0, args, "--out=out")
	writeFile(t, "sets.csv", "file,k\nabsent1.csv,2\nabsent2.csv,2\n")
	output := runStudy(t, 1, args, "--out=out")
	if !strings.Contains(output, "are stale") || !strings.Contains(output, `2 data sets ("absent1", "absent2"): `) {
		t.Errorf("expected a note on stale files and one group of failures:\n%s", output)
	}

	writeFile(t, "renamed.json", readStudyFiles(t, "out")["study.json"])
	report := exec.CommandContext(t.Context(), getExecutable(t), "report", "renamed.json", "--out=copy")
	if output, err := report.CombinedOutput(); err != nil {
		t.Errorf("report does not recognise a renamed study: %v\n%s", err, output)
	}
}

func TestAnEditedScriptIsRunAgain(t *testing.T) {
	args := append(setUpStudy(t), "--out=out", fmt.Sprintf(`--external=dealt="%s" method script.txt`, getExecutable(t)))
	for _, step := range []struct {
		script string
		reused bool
	}{{"first", false}, {"first", true}, {"second", false}} {
		writeFile(t, "script.txt", step.script)
		output := runStudy(t, 0, args)
		if strings.Contains(output, "reused") != step.reused || !strings.Contains(output, "dealt has") {
			t.Errorf("with %+v:\n%s", step, output)
		}
	}
}

func TestSearchWritesWinnersAndScatterPlots(t *testing.T) {
	setUpStudy(t)
	runStudy(t, 0, []string{"sets.csv", "--search", "--methods=ward,dbscan", "--figures=svg", "--out=out"})
	files := readStudyFiles(t, "out")
	if !strings.Contains(files["results.csv"], "\nplain,dbcv,1,ward,") ||
		!strings.Contains(files["figures/scores-plain.svg"], "dbscan") || files["figures/search-wins.svg"] == "" {
		t.Errorf("winners or figures are missing:\n%s", files["results.csv"])
	}
}

func TestWrongUsage(t *testing.T) {
	setUpStudy(t)
	for line, expected := range map[string]string{
		"sets.csv":                               "--out",
		"--out=o":                                "MANIFEST",
		"sets.csv --out=o --shard=0/2":           "from 1 to N",
		"sets.csv --out=o --sbatch=--time=1":     "need --slurm",
		"--from=r.csv --out=o --seed=2":          "--seed",
		"sets.csv --out=o --external=a=no-such-": "not found",
	} {
		if output := runStudy(t, 2, strings.Fields(line)); !strings.Contains(output, expected) {
			t.Errorf("%s: the message lacks %q:\n%s", line, expected, output)
		}
	}
}

func TestStudyOnSlurm(t *testing.T) {
	if os.Getenv("CLUSTWISE_TEST_SLURM") == "" {
		t.Skip("it needs the cluster that .ci/steps/slurm starts")
	}
	args := append(setUpStudy(t), fmt.Sprintf(`--external=dealt="%s" method`, getExecutable(t)))
	runStudy(t, 0, args, "--out=local")
	writeFile(t, "kill", "")
	t.Setenv("SQUEUE_PARTITION", "other")
	output := runStudy(t, 0, args, "--out=cluster", "--slurm", "--sbatch=--time=5", "--sbatch=--partition=main",
		"--sbatch=--job-name=mine", "--sbatch=--array=%1")
	notes, _, _ := strings.Cut(output, "Means")
	t.Log(notes)
	logs, _ := filepath.Glob("cluster/slurm/*.log")
	if len(logs) != 5 || !strings.Contains(output, "resubmitted 1 task ") {
		t.Errorf("expected four tasks, and the killed one again; the logs are %v", logs)
	}
	if !strings.Contains(output, "pending (JobArrayTaskLimit)") {
		t.Error("the throttle is not applied, or the reason for pending tasks is not shown")
	}
	assertSameFiles(t, "local", "cluster")
	output = runStudy(t, 1, args, "--out=refused", "--slurm", "--sbatch=--partition=absent")
	if !strings.Contains(output, "partition") {
		t.Errorf("sbatch's refusal is not passed on:\n%s", output)
	}
}
