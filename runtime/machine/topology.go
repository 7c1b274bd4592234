package machine

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// CPU is one hardware thread.
type CPU struct {
	ID   int // the kernel's number, as taskset takes it
	Core int // the lowest ID among the threads of its physical core
	Node int // its NUMA node
}

const cpuFolder = "sys/devices/system/cpu"

// topology places the given CPUs. Where the system does not say, each is a
// core of its own on node 0.
func (f files) topology(ids []int) []CPU {
	nodeOf := map[int]int{}
	folders, _ := fs.Glob(f.FS, "sys/devices/system/node/node[0-9]*")
	for _, folder := range folders {
		node, _ := strconv.Atoi(strings.TrimPrefix(path.Base(folder), "node"))
		for _, id := range parseCPUList(f.text(folder + "/cpulist")) {
			nodeOf[id] = node
		}
	}
	cpus := make([]CPU, len(ids))
	for i, id := range ids {
		cpus[i] = CPU{ID: id, Core: id, Node: nodeOf[id]}
		siblings := parseCPUList(f.text(fmt.Sprintf("%s/cpu%d/topology/thread_siblings_list", cpuFolder, id)))
		if len(siblings) > 0 {
			cpus[i].Core = siblings[0]
		}
	}
	return cpus
}

// maxCPUs is the most that Linux can be built for.
const maxCPUs = 8192

// parseCPUList reads the kernel's ascending "0-3,8" form; anything else gives nil.
func parseCPUList(list string) []int {
	var ids []int
	next := 0
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || first < next || last < first || last >= maxCPUs {
			return nil
		}
		for next = first; next <= last; next++ {
			ids = append(ids, next)
		}
	}
	return ids
}

// FormatCPUs writes ascending CPU numbers as taskset takes them: "0-3,8".
func FormatCPUs(ids []int) string {
	var items []string
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n] == ids[0]+n {
			n++
		}
		item := strconv.Itoa(ids[0])
		if n > 1 {
			item += "-" + strconv.Itoa(ids[n-1])
		}
		items, ids = append(items, item), ids[n:]
	}
	return strings.Join(items, ",")
}
