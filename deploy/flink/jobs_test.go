//go:build cluster && linux

package flink_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A job runs in process and on the cluster, and must give equal tables.
type job struct {
	name string
	// command names the result of another job as @NAME, and may use the variables of [scale.variables].
	command string
	// external has the hosts' pools start the workers. Otherwise the task managers do.
	external bool
	fault    *fault
	// says is a part of the job's summary.
	says string
	// variant marks a job that only varies another's flags, and so is left out at large scales.
	variant bool
}

var jobs = []job{
	{name: "rmat", command: "generate rmat --scale $scale"},
	{name: "community", command: "generate community --nodes $nodes", variant: true},
	{name: "example", command: "sample --edges @community/edges --nodes @community/nodes --features features --label label " +
		"--ratios 0.6,0.2,0.2 --undirected --dedupe --fanout 10,5 --shards 3 --memory 2GiB"},
	{name: "like", command: "sample --like @example --edges @community/edges --nodes @community/nodes --seeds @community/nodes " +
		"--inline-features --shards 3", external: true, variant: true},
	{name: "weighted", command: "sample --edges @community/edges --weight weight --edge-features weight --scale minmax --fanout 3 --shards 3", variant: true},
	{name: "prepared", command: "prepare --edges @rmat/edges --undirected --shards $shards --memory 2GiB", external: true, fault: hostLoss},
	{name: "mapped", command: "sample --graph @prepared --fanout 10,5 --max-seeds $seeds --edge-ids --memory 2GiB", says: "mapped strategy", external: true},
	{name: "tight", command: "sample --graph @prepared --fanout 5,5 --max-seeds $seeds --memory $tight", says: "exchange strategy"},
	{name: "updated", command: "update --graph @prepared --edges @added.csv --remove @requests.csv --shards $shards --memory 2GiB", says: "update 1 of"},
	{name: "stale", command: "sample --graph @updated --seeds changed --fanout 3 --max-seeds 2000 --memory $tight", variant: true},
	{name: "splits", command: "split --edges @rmat/edges --ratios 0.998,0.001,0.001 --keep-connected --shards $shards --memory 2GiB"},
	{name: "links", command: "sample --edges @rmat/edges --splits @splits --fanout 3,2 --max-seeds $seeds --shards $shards --memory $tight",
		says: "exchange strategy", external: true},
	{name: "timed", command: "sample --edges @community/edges --src-type user --dst-type item --reverse --time weight --links " +
		"--fanout 3,2 --negatives-by degree --max-seeds 2000 --shards 3 --memory 200KiB", says: "exchange strategy", variant: true},
	{name: "labor", command: "sample --edges @community/edges --weight weight --sampler labor --subgraph bidirectional --fanout 3,2 " +
		"--edge-ids --max-seeds 2000 --shards 3 --memory 2GiB", says: "mapped strategy", variant: true},
	{name: "shadow", command: "sample --edges @community/edges --links --sampler ppr --ppr-steps 2 --ppr-tolerance 0.002 --fanout 5 " +
		"--batch-size 32 --max-seeds 256 --shards 3 --memory 200KiB", says: "exchange strategy", variant: true},
	{name: "references", command: "prepare --nodes @community/edges --node-type rows --implies src=users --implies dst=items " +
		"--node-time weight --shards 6", says: "2 references", variant: true},
	{name: "keyed", command: "prepare --nodes @events.csv --node-type events --implies user=users --node-time t --shards 2", variant: true},
	{name: "rekeyed", command: "update --graph @keyed --nodes @later.csv --node-type events --remove users=@gone.csv --shards 2",
		says: "1 null key", variant: true},
	{name: "cut", command: "partition --edges @community/edges --nodes @community/nodes --features features --ratios 0.6,0.4 " +
		"--undirected --parts 3 --balance nodes,edges,train --halo 2 --shards 3 --memory 2GiB"},
	{name: "held", command: "split --edges @community/edges --shards 3", variant: true},
	{name: "coarse", command: "partition --edges @community/edges --splits @held --parts 4 --shards 3 --memory 64KiB", variant: true},
	{name: "recut", command: "partition --edges @community/edges --splits @held --previous @coarse --imbalance 0 --shards 3 --memory 64KiB", variant: true},
	{name: "spread", command: "propagate --edges @community/edges --nodes @community/nodes --features features --weight weight " +
		"--hops 3 --shards 3 --memory 200KiB", says: "swept strategy", variant: true},
	{name: "walks", command: "walk --edges @community/edges --weight weight --undirected --p 0.5 --q 2 --length 10 --walks 2 --shards 3 --memory 200KiB",
		variant: true},
	{name: "visited", command: "walk --edges @community/edges --restart 0.3 --length 10 --walks 2 --top-k 3 --shards 3 --memory 2GiB", variant: true},
	{name: "graphs", command: "batch --edges @bonds.csv --nodes @atoms.csv --graph-column graph --features x --graphs @molecules.csv " +
		"--graph-label y --batch-size 2 --shards 2", variant: true},
	{name: "tree", command: "mst --edges @rmat/edges --weight weight --shards $shards --memory 2GiB", fault: outage},
	{name: "thin", command: "sparsify --edges @rmat/edges --weight weight --maximum --keep 3 --shards $shards --memory 2GiB", external: true, fault: workerLoss},
	{name: "colored", command: "color --edges @rmat/edges --shards $shards --memory $tight", fault: workerLoss},
	{name: "rounds", command: "schedule --edges @community/edges --shards 2 --memory 2GiB"},
	{name: "exchange", command: "schedule --partition @cut", variant: true},
	{name: "skipped", command: "sample --edges @flawed.csv --weight w --on-bad-row skip --fanout 2 --shards 1", variant: true},
	{name: "forms", command: "sample --edges @ring.csv --edge-join @lengths.npy --edge-features lengths --nodes @x.npy --nodes @labels.jsonl " +
		"--nodes @lake --row-ids 0 --features x,age --label y* --fanout 2 --shards 2", variant: true},
	{name: "routes", command: "route --edges @requests.csv --radix 2 --height 3"},
}

// smallTables are inputs that no job makes: requests to route, the changes of updates, whole graphs, and a table with bad rows.
var smallTables = map[string]string{
	"requests.csv":  "src,dst\n0,5\n1,4\n2,7\n3,0\n5,6\n6,1\n",
	"added.csv":     "src,dst\n1,2\n2,3\n",
	"events.csv":    "id,user,t\n1,a,10\n2,b,20\n3,a,30\n",
	"later.csv":     "id,user,t\n4,c,40\n5,a,50\n",
	"gone.csv":      "id\nb\n",
	"atoms.csv":     "id,graph,x\n1,a,0.5\n2,a,1\n3,b,2\n4,c,3\n5,c,4\n6,c,5\n",
	"bonds.csv":     "src,dst\n1,2\n4,5\n5,6\n",
	"molecules.csv": "graph,y\na,0\nb,1\nc,1\n",
	"flawed.csv":    "src,dst,w\n1,2,1\n2,3,-1\n3,,1\n3,1,2\n",
}

// scale is that of the R-MAT graph, which has 16 << scale edges. The graph with features has a thirteenth of those.
type scale int

// chosenScale returns the scale that the environment asks for.
func chosenScale(t *testing.T) scale {
	s, err := strconv.Atoi(cmp.Or(os.Getenv("HOPMILL_CLUSTER_SCALE"), "20"))
	if err != nil || s < 14 || s > 30 { // Below that, no block is large enough for the work folder.
		t.Fatalf("the scale is %q, not a number from 14 to 30", os.Getenv("HOPMILL_CLUSTER_SCALE"))
	}
	return scale(s)
}

func (s scale) edges() int64 { return 16 << s }

// isLarge reports whether tests are left out that would show nothing new at this scale.
func (s scale) isLarge() bool { return s > 16 }

// variables are the flags' values that follow the scale. The tight budget is too small to map the R-MAT graph.
func (s scale) variables() map[string]string {
	return map[string]string{
		"scale":  fmt.Sprint(s),
		"nodes":  fmt.Sprint(1 << (s - 2)),
		"shards": fmt.Sprint(max(4, s.edges()>>20)),
		"tight":  fmt.Sprint(16*s.edges()>>10, "KiB"),
		"seeds":  fmt.Sprint(1 << (s - 4)),
	}
}

// chosenJobs returns the jobs that the environment names, or else all that suit the scale.
func chosenJobs(t *testing.T, s scale) (chosen []job) {
	names := chosenNames()
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return j.variant && s.isLarge() })
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == folderTest }) {
		j, ok := jobNamed(name)
		if !ok {
			t.Fatalf("jobs_test.go has no job %q", name)
		}
		chosen = append(chosen, j)
	}
	return chosen
}

func jobNamed(name string) (job, bool) {
	i := slices.IndexFunc(jobs, func(j job) bool { return j.name == name })
	if i < 0 {
		return job{}, false
	}
	return jobs[i], true
}

// folderTest stands among the chosen names for TestAHostThatSharesAFolder.
const folderTest = "folder"

func chosenNames() []string {
	return strings.Fields(strings.ReplaceAll(os.Getenv("HOPMILL_CLUSTER_JOBS"), ",", " "))
}
