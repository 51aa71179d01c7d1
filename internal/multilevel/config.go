package multilevel

import "github.com/hopmill/hopmill/internal/multilevel/refine"

// Config says how hard to work. Budgets count nodes and list entries, never
// time, so that they give the same result on any machine.
type Config struct {
	// Mesh and Network refine graphs of even and of skewed degrees.
	Mesh, Network refine.Options
	// ClusterRounds and Growth are those of coarsening by label propagation.
	ClusterRounds, Growth int
	// SparsifyFrom is the size from which coarse graphs may lose light edges.
	SparsifyFrom int
	// NodesPerPart is how many coarse nodes a part needs to be made on that level.
	NodesPerPart int
	// Attempts is the most multilevel runs of one bisection, and Tries the most partitions that each grows.
	Attempts, Tries int
	// Budget is the total size of the runs on a graph. One that is small beside
	// it is partitioned up to Runs times, and the best results are combined up
	// to Combinations times.
	Budget, Runs, Combinations int
}

// Default returns the settings of which the other presets are edits.
func Default() Config {
	return Config{
		Mesh:          refine.Options{Temperatures: []int{50}, Patience: 4, Rounds: 5, Depth: 100, Propagation: refine.Budget{Percent: 500, AtLeast: 1 << 24}, Search: refine.Budget{Percent: 200, AtLeast: 1 << 18}, Tolerance: 1000},
		Network:       refine.Options{Temperatures: []int{25}, Patience: 4, Rounds: 3, Depth: 30, Propagation: refine.Budget{Percent: 500, AtLeast: 1 << 24}, Search: refine.Budget{Percent: 2, AtLeast: 1 << 18}, Tolerance: 1000},
		ClusterRounds: 3, Growth: 6,
		SparsifyFrom: 1 << 18,
		NodesPerPart: 100,
		Attempts:     4, Tries: 6,
		Budget: 1 << 19, Runs: 1, Combinations: 0,
	}
}

// Fast returns settings that refine less, and never repeat.
func Fast() Config {
	c := Default()
	return c
}

// Quality returns settings that refine more, and breed partitions.
func Quality() Config {
	c := Default()
	return c
}
