//go:build cluster && linux

// Package flink_test runs the hopmill command on a real Flink cluster, whose hosts are namespaces of one machine.
package flink_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hopmill/hopmill/internal/storage/bucket"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/internal/testing/buckettest"
	"github.com/hopmill/hopmill/internal/testing/formtest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
)

// Results of jobs in process go to one folder, and are the input of later jobs. Those of the cluster go to the other.
const (
	wanted = bucketURL + "/want"
	gotten = bucketURL + "/got"
)

func TestHostsThatShareOnlyABucket(t *testing.T) {
	s := chosenScale(t)
	chosen := chosenJobs(t, s)
	c := newCluster(t, layout{size: 3, diskBytes: 128<<20 + 48*s.edges(), retries: 10, pool: hopmill})
	run := &comparison{cluster: c, scale: s, proxy: c.startBucket(), inProcess: map[string]time.Duration{}}
	forms := t.TempDir()
	formtest.Write(t, forms, 66<<10) // Several tasks read that much text.
	buckettest.WriteFiles(t, wanted, testutil.ReadFiles(t, forms))
	buckettest.WriteFiles(t, wanted, smallTables)
	c.start()

	var results []result
	for _, j := range chosen {
		t.Run(j.name, func(t *testing.T) { results = append(results, run.compare(t, j)) })
	}
	t.Logf("at scale %d, with disks of %d MiB:\n%s", s, c.diskBytes>>20, tabulate(results))

	for _, h := range c.hosts {
		await(t, "the end of the workers on "+h.name, func() bool { return len(h.workers()) == 0 })
		left, _ := os.ReadDir(h.path(workerTemp)) // A host that was killed has no disk.
		testutil.Equal(t, "temporary files on "+h.name, len(left), 0)
	}
}

// comparison runs jobs both in process and on a cluster.
type comparison struct {
	*cluster
	scale     scale
	proxy     *proxy
	inProcess map[string]time.Duration // of the jobs that have run so
}

// arguments returns a job's command line, once it has made the inputs that other jobs give.
func (c *comparison) arguments(t *testing.T, j job, folder string) []string {
	args := strings.Fields(os.Expand(j.command, func(name string) string { return c.scale.variables()[name] }))
	for i, arg := range args {
		if prefix, input, ok := strings.Cut(arg, "@"); ok {
			args[i] = prefix + store.Join(wanted, input)
			name, _, _ := strings.Cut(input, "/")
			if maker, ok := jobNamed(name); ok {
				c.runInProcess(t, maker)
			}
		}
	}
	return append(args, "--out", store.Join(folder, j.name))
}

// runInProcess runs a job, unless it has run, and returns the time that it took.
func (c *comparison) runInProcess(t *testing.T, j job) time.Duration {
	if _, done := c.inProcess[j.name]; !done {
		cmd := c.command(t, c.arguments(t, j, wanted)...)
		start := time.Now()
		succeed(t, cmd)
		c.inProcess[j.name] = time.Since(start)
	}
	return c.inProcess[j.name]
}

func (c *comparison) compare(t *testing.T, j job) result {
	r := result{job: j, environment: "process", inProcess: c.runInProcess(t, j)}
	if j.external {
		r.environment = "external"
	}
	cmd := c.command(t, append(c.arguments(t, j, gotten), c.flags("flink", r.environment)...)...)
	cmd.Env = append(os.Environ(), "AWS_ENDPOINT_URL=http://"+proxyAddress)
	c.awaitHosts(t)

	restarts := c.restarts()
	stop := c.watch(t, j.fault, &r)
	defer stop()
	stderr, stdout := succeed(t, cmd)
	stop()
	r.restarts = c.restarts() - restarts

	out := store.Join(gotten, j.name)
	testutil.Equal(t, "tables", tables(t, out), tables(t, store.Join(wanted, j.name)))
	testutil.Equal(t, "objects, among which no work files are left", objects(t, out), objects(t, store.Join(wanted, j.name)))
	testutil.NoError(t, store.RemoveTree(t.Context(), out))
	if strings.Contains(j.command, "$shards") && r.hosts() < 2 {
		t.Errorf("requests came from %v, so the work was not spread", r.senders)
	}
	if j.fault != outage { // A task fails if all its attempts fall into an outage, as a few in a hundred do.
		testutil.Equal(t, "whether Flink retried", r.restarts > 0, j.fault != nil)
	}
	if !strings.Contains(stderr, "submitted job") || strings.Contains(stderr, "local paths") || !strings.Contains(stdout+stderr, j.says) {
		t.Errorf("the command printed %q and %q", stderr, stdout)
	}
	return r
}

// watch measures a job and lets its fault strike, until stop is called.
func (c *comparison) watch(t *testing.T, f *fault, r *result) (stop func()) {
	struck, stopping, stopped := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var refuses func(request) bool
	if f != nil {
		refuses = f.arm(slices.Clone(c.hosts), struck)
	}
	c.proxy.reset(refuses)
	start := time.Now()
	go func() {
		defer close(stopped)
		for {
			select {
			case <-struck:
				struck = nil
				if f.replaceHost {
					c.addHost()
				}
			case <-time.After(100 * time.Millisecond):
				for _, h := range c.hosts {
					r.diskPeak = max(r.diskPeak, h.diskUse())
				}
			case <-stopping:
				return
			}
		}
	}()
	return sync.OnceFunc(func() {
		r.onCluster = time.Since(start)
		close(stopping)
		<-stopped
		r.traffic = c.proxy.reset(nil)
		if f != nil && struck != nil {
			t.Error("the fault did not strike")
		}
	})
}

// tables returns the rows, size and checksum of each of a dataset's files, once it has checked those against the files.
// The manifests of parts are left out, since they hold the job's flags.
func tables(t *testing.T, dir string) []dataset.File {
	d, err := dataset.Open(t.Context(), dir)
	testutil.NoError(t, err)
	if len(d.Tables) == 0 {
		t.Fatalf("%s has no tables", d.Dir)
	}
	files := slices.DeleteFunc(d.AllFiles(), func(f dataset.File) bool { return path.Base(f.Path) == dataset.ManifestName })
	for _, f := range files {
		sum, err := store.SumOf(t.Context(), store.Join(dir, f.Path))
		testutil.NoError(t, err)
		testutil.Equal(t, f.Path, sum, store.Sum{Bytes: f.Bytes, CRC32: f.CRC32})
	}
	return files
}

// objects returns the names of all the objects in a folder, hidden ones too.
func objects(t *testing.T, dir string) (names []string) {
	folder, err := bucket.Locate(t.Context(), dir)
	testutil.NoError(t, err)
	entries, err := folder.Walk(t.Context())
	testutil.NoError(t, err)
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}
