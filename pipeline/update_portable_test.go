package pipeline

import (
	"path/filepath"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/transforms"
)

// An update's transforms follow from its graph, so this job needs a real one.
func TestAnUpdateIsAPortablePipeline(t *testing.T) {
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"edges.csv": "src,dst,t,f,part\n1,2,3,4,train\n", "new.csv": "src,dst,t,f,part\n", "nodes.csv": "id,x,t\n1,1,1\n2,2,2\n"})
	path := func(name string) string { return filepath.Join(dir, name) }
	buys := transforms.EdgeParams{SrcType: "user", DstType: "item", Reverse: true, Time: "t", SplitColumn: "part", Features: []string{"f"}}
	knows := transforms.EdgeParams{SrcType: "user", DstType: "user", Time: "t"}
	old, err := Run(t.Context(), Job{
		EdgeTables: []EdgeTable{{path("edges.csv"), buys}, {path("edges.csv"), knows}}, Prepare: new(Prepare), Out: path("graph"), GraphParams: transforms.GraphParams{Dedupe: true},
		NodeTables: []NodeTable{{path("nodes.csv"), transforms.NodeParams{Type: "user", Features: []string{"x"}, Time: "t"}}},
	})
	testutil.NoError(t, err)
	p, err := Job{
		Graph: old.Dir, Out: old.Dir, SkipBadRows: true, NodeTables: []NodeTable{{path("nodes.csv"), transforms.NodeParams{Type: "user"}}},
		EdgeTables: []EdgeTable{{path("new.csv"), transforms.EdgeParams{Relation: "user_to_item"}}},
		Update:     &transforms.UpdateParams{Expire: "2", Remove: []transforms.Removal{{Name: "user", Path: path("nodes.csv")}}},
	}.ResolvedPipeline(t.Context())
	testutil.NoError(t, err)
	checkPortable(t, p)
}
