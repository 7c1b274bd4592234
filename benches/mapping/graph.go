package mapping

import "slices"

// edge is the traffic with one other vertex, both directions together.
type edge struct {
	to    int32
	bytes float32
}

// graph lists each vertex's edges, so every edge appears twice. A vertex is a
// rank, a cluster of ranks or a host.
type graph [][]edge

// outside is the group of a vertex that [graph.contract] leaves out.
const outside = -1

func (g graph) add(from, to int, bytes float64) {
	if from != to && bytes > 0 {
		g[from] = append(g[from], edge{int32(to), float32(bytes)})
		g[to] = append(g[to], edge{int32(from), float32(bytes)})
	}
}

// size measures the work of one pass over the graph.
func (g graph) size() int {
	size := len(g)
	for _, edges := range g {
		size += len(edges)
	}
	return size
}

// contract makes a vertex of each group, and sums the edges between groups.
func (g graph) contract(groups [][]int, groupOf []int) graph {
	contracted := make(graph, len(groups))
	sums := make([]float64, len(groups))
	var edges []edge
	for group, vertices := range groups {
		edges = edges[:0]
		for _, v := range vertices {
			for _, e := range g[v] {
				if other := groupOf[e.to]; other != group && other != outside {
					if sums[other] == 0 {
						edges = append(edges, edge{to: int32(other)})
					}
					sums[other] += float64(e.bytes)
				}
			}
		}
		for i, e := range edges {
			edges[i].bytes, sums[e.to] = float32(sums[e.to]), 0
		}
		contracted[group] = slices.Clone(edges)
	}
	return contracted
}

// induced keeps only the given vertices, numbered in that order.
func (g graph) induced(vertices []int) graph {
	groups, groupOf := make([][]int, len(vertices)), slices.Repeat([]int{outside}, len(g))
	for i, v := range vertices {
		groups[i], groupOf[v] = vertices[i:i+1], i
	}
	return g.contract(groups, groupOf)
}

// members lists the vertices of each group.
func members(groupOf []int, groups int) [][]int {
	lists := make([][]int, groups)
	for v, group := range groupOf {
		lists[group] = append(lists[group], v)
	}
	return lists
}

// sequence returns 0 to n-1.
func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
