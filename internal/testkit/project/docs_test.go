package project

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	goBlock  = regexp.MustCompile("(?s)([^\n]*)\n+ *```go\n(.*?)```")
	source   = regexp.MustCompile(`<!-- from (\S+) -->`)
	fileLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	unlinked = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	top, _ := filepath.Glob(root + "/*.md") // fails only for a bad pattern
	docs, _ := filepath.Glob(root + "/docs/*.md")
	require.NotEmpty(t, docs)
	return append(append(top, docs...), root+"/examples/README.md")
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestTheDocsQuoteCodeThatCompiles(t *testing.T) {
	for _, page := range pages(t) {
		for _, block := range goBlock.FindAllStringSubmatch(read(t, page), -1) {
			if strings.Contains(block[1], "<!-- not compiled -->") {
				continue
			}
			from := source.FindStringSubmatch(block[1])
			if from == nil {
				t.Errorf("%s: this needs <!-- from FILE --> or <!-- not compiled --> above it:\n%s", page, block[2])
			} else if !strings.Contains(squeezed(read(t, filepath.Join(root, from[1]))), squeezed(block[2])) {
				t.Errorf("%s: %s does not hold:\n%s", page, from[1], block[2])
			}
		}
	}
}

// anchors returns the names by which a page's headings are linked.
func anchors(page string) (names []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(unlinked.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

func TestTheDocsLinkToFilesAndHeadingsThatExist(t *testing.T) {
	for _, page := range pages(t) {
		prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(read(t, page), "")
		for _, link := range fileLink.FindAllStringSubmatch(prose, -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(target); assert.NoError(t, err, page) && link[2] != "" {
				assert.Contains(t, anchors(read(t, target)), link[2], "%s links to %s", page, target)
			}
		}
	}
}

func TestTheIndexNamesEveryPage(t *testing.T) {
	index := read(t, root+"/docs/README.md")
	for _, page := range pages(t) {
		if name := filepath.Base(page); filepath.Base(filepath.Dir(page)) == "docs" && name != "README.md" {
			assert.Contains(t, index, "("+name+")")
		}
	}
}
