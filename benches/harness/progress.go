package harness

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	barWidth = 24
	// redrawEvery keeps the terminal from taking time from the ranks.
	redrawEvery = 250 * time.Millisecond
	// printEvery is the longest silence in a log, if points are shorter.
	printEvery = 10 * time.Second
	eraseLine  = "\r\x1b[K"
)

// meter shows progress: as a bar on a terminal, and as plain lines elsewhere.
type meter struct {
	out     io.Writer
	columns int // 0 unless out is a terminal
	shown   time.Duration
}

func newMeter(out io.Writer) *meter {
	m := &meter{out: out}
	if file, ok := out.(*os.File); ok {
		m.columns, _, _ = term.GetSize(int(file.Fd())) // fails on anything but a terminal
	}
	return m
}

func (m *meter) show(p Progress) {
	left := time.Duration(float64(p.Elapsed) * float64(p.Total-p.Done) / float64(p.Done)).Round(time.Second)
	status := fmt.Sprintf("%3d%%  %s left  launch %d of %d", 100*p.Done/p.Total, left, p.Launch, p.Launches)
	launchEnded := p.Done*p.Launches == p.Total*p.Launch
	switch waited := p.Elapsed - m.shown; {
	case m.columns > 0 && (waited >= redrawEvery || p.Done == 1):
		filled := barWidth * p.Done / p.Total
		line := "[" + strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled) + "] " + status
		fmt.Fprint(m.out, eraseLine+line[:min(len(line), m.columns-1)])
	case m.columns == 0 && (waited >= printEvery || launchEnded):
		fmt.Fprintln(m.out, status)
	default:
		return
	}
	m.shown = p.Elapsed
}

func (m *meter) erase() {
	if m.columns > 0 {
		fmt.Fprint(m.out, eraseLine)
	}
}
