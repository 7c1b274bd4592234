package machine

import (
	"errors"
	"math"
	"path"
	"slices"
	"strings"
)

// controlGroups holds the folders whose limits apply to this process: those
// of its own groups and of all their visible ancestors.
type controlGroups struct {
	files
	cpu, memory []string // version 1 has a tree for each controller
	unified     []string // version 2
}

func (f files) controlGroups() controlGroups {
	membership, mounts := f.text("proc/self/cgroup"), f.text("proc/self/mountinfo")
	return controlGroups{
		files:   f,
		cpu:     groupFolders(membership, mounts, "cpu"),
		memory:  groupFolders(membership, mounts, "memory"),
		unified: groupFolders(membership, mounts, ""),
	}
}

// groupFolders lists the process's folder for a controller, then its parents
// up to the mount point. The empty controller stands for version 2.
func groupFolders(membership, mounts, controller string) []string {
	group := ""
	for line := range strings.Lines(membership) {
		if parts := strings.SplitN(strings.TrimSpace(line), ":", 3); len(parts) == 3 && listed(parts[1], controller) {
			group = parts[2]
		}
	}
	for line := range strings.Lines(mounts) {
		before, after, _ := strings.Cut(line, " - ")
		mount, filesystem := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(filesystem) < 3 {
			continue
		}
		matches := filesystem[0] == "cgroup2"
		if controller != "" {
			matches = filesystem[0] == "cgroup" && listed(filesystem[2], controller)
		}
		// A container mounts only its own part of the tree.
		below, inside := strings.CutPrefix(group+"/", strings.TrimSuffix(mount[3], "/")+"/")
		if !matches || !inside {
			continue
		}
		var folders []string
		for dir := path.Clean("/" + below); ; dir = path.Dir(dir) {
			folders = append(folders, path.Join(".", mount[4], dir))
			if dir == "/" {
				return folders
			}
		}
	}
	return nil
}

func listed(commaList, item string) bool {
	return slices.Contains(strings.Split(commaList, ","), item)
}

func (g controlGroups) cpuQuota() float64 {
	cores := math.Inf(1)
	limit := func(quotaText, periodText string) {
		quota, _ := leadingNumber(quotaText) // "max" or -1 without a limit
		period, _ := leadingNumber(periodText)
		if quota > 0 && period > 0 {
			cores = min(cores, float64(quota)/float64(period))
		}
	}
	for _, dir := range g.cpu {
		limit(g.text(dir+"/cpu.cfs_quota_us"), g.text(dir+"/cpu.cfs_period_us"))
	}
	for _, dir := range g.unified {
		quota, period, _ := strings.Cut(g.text(dir+"/cpu.max"), " ")
		limit(quota, period)
	}
	return cores
}

// noMemoryLimit is below the value, near 2^63, by which version 1 means none.
const noMemoryLimit = 1 << 62

func (g controlGroups) availableMemory() (int64, error) {
	kib, ok := leadingNumber(entry(g.text("proc/meminfo"), "MemAvailable"))
	if !ok {
		return 0, errors.New("cannot read MemAvailable from /proc/meminfo")
	}
	available := kib << 10
	limit := func(dir, limitFile, usageFile, statPrefix string) {
		most, ok := g.number(dir + limitFile)
		if !ok || most >= noMemoryLimit {
			return
		}
		used, _ := g.number(dir + usageFile)
		if most-used >= available {
			return
		}
		// Usage includes the page cache, which the kernel gives up on demand.
		stat := g.text(dir + "/memory.stat")
		active, _ := leadingNumber(entry(stat, statPrefix+"active_file"))
		inactive, _ := leadingNumber(entry(stat, statPrefix+"inactive_file"))
		available = min(available, max(0, most-used+active+inactive))
	}
	for _, dir := range g.memory {
		limit(dir, "/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_")
	}
	for _, dir := range g.unified {
		limit(dir, "/memory.max", "/memory.current", "")
	}
	return available, nil
}
