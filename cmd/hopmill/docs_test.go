package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const checkout = "../.."

// fence matches a block of code in Markdown, with its language and its text.
var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// A step is a command on a page. In a console block it has the output shown, where a line of "..." stands for any lines.
type step struct {
	command string
	shown   []string
}

// TestPagesRun runs a page's commands in order, beside a copy of the examples.
func TestPagesRun(t *testing.T) {
	for _, page := range []string{"README.md", "docs/tutorial.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			reader := shell{dir: t.TempDir()}
			for _, example := range []string{"examples/community", "examples/tutorial"} {
				if err := os.CopyFS(filepath.Join(reader.dir, example), os.DirFS(filepath.Join(checkout, example))); err != nil {
					t.Fatal(err)
				}
			}
			// A reader of the tutorial may have left its datasets in the checkout.
			for ignored := range strings.FieldsSeq(readText(t, filepath.Join(checkout, "examples/tutorial/.gitignore"))) {
				if err := os.RemoveAll(filepath.Join(reader.dir, "examples/tutorial", ignored)); err != nil {
					t.Fatal(err)
				}
			}
			for _, s := range steps(readText(t, filepath.Join(checkout, page))) {
				if got := reader.run(t, s.command); s.shown != nil && !shows(s.shown, got) {
					t.Errorf("%s prints\n%s\nbut the page shows\n%s", s.command, got, strings.Join(s.shown, "\n"))
				}
			}
			if reader.ran == 0 {
				t.Error("the page has no command of hopmill's")
			}
		})
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// steps returns the lines of a page's sh blocks, and those after "$ " in its console blocks.
func steps(page string) []step {
	var all []step
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		language, text := block[1], strings.ReplaceAll(block[2], "\\\n", "")
		for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			command, prompted := strings.CutPrefix(line, "$ ")
			switch {
			case language == "sh", language == "console" && prompted:
				all = append(all, step{command: strings.Join(strings.Fields(command), " ")})
			case language == "console":
				all[len(all)-1].shown = append(all[len(all)-1].shown, line)
			}
		}
	}
	return all
}

func shows(shown []string, output string) bool {
	var pattern strings.Builder
	for _, line := range shown {
		if line == "..." {
			pattern.WriteString(`(.*\n)+`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line) + `\n`)
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(output)
}

// A shell knows the few commands that the pages use, so that the test needs only Go.
type shell struct {
	dir string
	ran int // commands of hopmill's
}

// run returns what a command prints, on both outputs.
func (s *shell) run(t *testing.T, command string) string {
	t.Helper()
	// make install-test and make python-test cover these, and the first is this very run.
	if slices.Contains([]string{"go test ./...", "go install ./cmd/hopmill", "pip install './python[paddle]'"}, command) {
		return ""
	}
	if strings.ContainsAny(command, "'\"`$*?|&;<>()#") {
		t.Fatalf("%s needs a real shell", command)
	}
	words := strings.Fields(strings.Replace(command, "go run ./cmd/hopmill ", "hopmill ", 1))
	switch words[0] {
	case "cd":
		s.dir = filepath.Join(s.dir, words[1])
		return ""
	case "head": // -n N FILE
		n, _ := strconv.Atoi(words[2])
		return strings.Join(strings.SplitAfter(readText(t, filepath.Join(s.dir, words[3])), "\n")[:n], "")
	case "hopmill": // TestMain has put this binary on the PATH.
		cmd := exec.CommandContext(t.Context(), "hopmill", words[1:]...)
		cmd.Dir = s.dir
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
		s.ran++
		return string(output)
	}
	t.Fatalf("the test does not know how to run %s", command)
	return ""
}
