package plots

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/internal/testbed"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/machine"
)

// markup is a user's text that would change the page if it were taken for HTML.
const markup = `</text></svg><img src=x>&'"`

func savedRun(t *testing.T, label string, records []results.Record) results.Source {
	t.Helper()
	folder := results.Folder{Path: t.TempDir()}
	if err := folder.Save(results.Run{
		Command:  []string{"gobench", "--out", "a", "--dir", "my files", "--out=b"},
		Machine:  machine.Description{CPUModel: "Model " + markup},
		Warnings: []string{"Beware " + markup},
	}, nil); err != nil {
		t.Fatal(err)
	}
	return results.Source{Path: folder.Path, Label: label, Tool: results.Gobench, Records: records}
}

func reportOf(t *testing.T, sources ...results.Source) (path, page string) {
	t.Helper()
	path, err := WriteReport(t.TempDir(), sources)
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(data)
}

func TestReportTellsItsPartsInOrder(t *testing.T) {
	_, page := reportOf(t, savedRun(t, "mine", rmaRecords("allocate")))
	rest := page
	for _, part := range []string{"<li>put by sync mode: ", "Model &lt;", "<svg", "<table>", "Beware &lt;", "<pre>gobench --dir &#39;my files&#39;</pre>"} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order", part)
		}
	}
	if figures := strings.Count(page, "<svg"); figures != 3 || len(page) > figures*50_000 {
		t.Errorf("%d figures take %d bytes", figures, len(page))
	}
}

func TestReportShowsFits(t *testing.T) {
	m := newSweepModel()
	for size := 8; size <= 1<<20; size *= 2 {
		m.add(results.Point{Suite: "p2p", Bench: "latency", Ranks: 2, Bytes: size}, 0.2, 1e4)
	}
	_, page := reportOf(t, savedRun(t, "mine", results.Aggregate(m.measurements)))
	if !strings.Contains(page, "<li>A message of n bytes") || !strings.Contains(page, ">fitted<") {
		t.Error("the report lacks the fit's sentence or its figure")
	}
}

func TestReportSurvivesADamagedOrMissingDescription(t *testing.T) {
	records := []results.Record{{MedianUS: 1}}
	for contents, want := range map[string]string{"{": "run.json cannot be read", `{"format_version": 2}`: "format version 2"} {
		source := savedRun(t, "mine", records)
		if err := os.WriteFile(filepath.Join(source.Path, results.RunFile), []byte(contents), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, page := reportOf(t, source); !strings.Contains(page, want) {
			t.Errorf("%s gave no warning %q", contents, want)
		}
	}
	_, page := reportOf(t, results.Source{Path: "osu.txt", Tool: "OSU", Records: records, Warnings: []string{"line 9 is cut off"}})
	if !strings.Contains(page, "Measured by OSU") || !strings.Contains(page, "line 9 is cut off") {
		t.Error("the report does not say what the source is")
	}
}

// inspector loads the report in a frame, where scripts are off, and prints what the browser made of it.
const inspector = `<!DOCTYPE html><body><script>
function inspect(frame) {
	const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	all("details").forEach(part => part.open = true);
	const labels = all("svg text");
	const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
	document.body.textContent = JSON.stringify({
		Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
		Foreign: all("img, script, link, iframe").length,
		Columns: new Set(all("figure").map(f => f.offsetLeft)).size,
		SmallestText: Math.min(...labels.map(l => parseFloat(l.style.fontSize) * Math.hypot(l.getScreenCTM().a, l.getScreenCTM().b))),
		Clipped: labels.filter(l => !within(l.getBoundingClientRect(), l.ownerSVGElement.getBoundingClientRect())).length,
		Marked: all("h1, dd, text, th, .warning").filter(e => e.textContent.includes("<img src=x>")).map(e => e.localName),
	});
}
</script><iframe sandbox="allow-same-origin" src="report.html" width="%d" height="800" onload="inspect(this)"></iframe>`

type rendering struct {
	Overflow, Foreign, Columns, Clipped int
	SmallestText                        float64  // in pixels
	Marked                              []string // the elements that show the markup as text
}

func renderInChromium(t *testing.T, report string, width int) (seen rendering) {
	t.Helper()
	page := filepath.Join(filepath.Dir(report), "inspector.html")
	if err := os.WriteFile(page, fmt.Appendf(nil, inspector, width), 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + t.TempDir(), "--allow-file-access-from-files", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, "chromium", append(args, "file://"+page)...)
	browser.WaitDelay = 5 * time.Second
	dom, err := browser.Output()
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(dom), "<body>")
	if err := json.NewDecoder(strings.NewReader(body)).Decode(&seen); err != nil {
		t.Fatalf("%v in %s", err, dom)
	}
	return seen
}

func TestReportInChromium(t *testing.T) {
	testbed.Require(t, "chromium")
	records := append(rmaRecords("allocate"), collRecords(2, 8)...)
	for i := range records {
		if records[i].Sync == "pscw" {
			records[i].Sync = markup
		}
	}
	path, _ := reportOf(t, savedRun(t, markup, records))
	for width, columns := range map[int]int{375: 1, 1600: 3} {
		seen := renderInChromium(t, path, width)
		if seen.Overflow > 0 || seen.Foreign > 0 || seen.Clipped > 0 || seen.Columns != columns || seen.SmallestText < 6.5 {
			t.Errorf("%d pixels wide: %+v", width, seen)
		}
		if got := slices.Compact(seen.Marked); !slices.Equal(got, []string{"h1", "dd", "text", "th", "p"}) {
			t.Errorf("the markup is text only in %q", got)
		}
	}
}
