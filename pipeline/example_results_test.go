package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

// printTable runs a job on a small edge table, and prints the rows of one of its tables.
func printTable[Row any](j pipeline.Job, edges, table string) {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	j.Edges, j.Out = filepath.Join(dir, "edges.csv"), filepath.Join(dir, "out")
	check(os.WriteFile(j.Edges, []byte(edges), 0o600))
	d, err := pipeline.Run(context.Background(), j)
	check(err)
	for row, err := range dataset.Rows[Row](context.Background(), d, table) {
		check(err)
		fmt.Printf("%+v\n", row)
	}
}

// Each batch has two seeds, in their order, and all their in-neighbors.
func ExampleRun() {
	type batch struct {
		Nodes []int64 `parquet:"sample_index,list"`
		Src   []int32 `parquet:"edge_src,list"`
		Dst   []int32 `parquet:"edge_dst,list"`
	}
	sample := &transforms.SampleParams{Fanout: []int{-1}, BatchSize: 2, KeepOrder: true}
	printTable[batch](pipeline.Job{Sample: sample}, "src,dst\n3,0\n0,1\n2,1\n1,2\n", "batches")
	// Output:
	// {Nodes:[0 1 3 2] Src:[2 0 3] Dst:[0 1 1]}
	// {Nodes:[2 3 1] Src:[2] Dst:[0]}
}

type link struct {
	Src    string `parquet:"src"`
	Dst    string `parquet:"dst"`
	Weight int64  `parquet:"weight"`
}

// The shortest roads that connect all towns.
func ExampleRun_forest() {
	const roads = "src,dst,km\nBern,Basel,95\nBern,Luzern,110\nLuzern,Zug,30\nBasel,Luzern,100\nZug,Bern,140\n"
	printTable[link](pipeline.Job{EdgeParams: transforms.EdgeParams{Weight: "km"}, Forest: &transforms.ForestParams{}}, roads, "forest")
	// Output:
	// {Src:Bern Dst:Basel Weight:95}
	// {Src:Luzern Dst:Zug Weight:30}
	// {Src:Basel Dst:Luzern Weight:100}
}

// A graph of similar items keeps its forest and each item's two best edges. The weakest pair, a and d, goes.
func ExampleRun_sparsify() {
	const pairs = "src,dst,score\na,b,90\nc,d,80\nb,c,70\na,c,30\nb,d,20\na,d,10\n"
	sparsify := &pipeline.Sparsify{ForestParams: transforms.ForestParams{Maximum: true}, SparsifyParams: transforms.SparsifyParams{Keep: new(2)}}
	printTable[link](pipeline.Job{EdgeParams: transforms.EdgeParams{Weight: "score"}, Sparsify: sparsify}, pairs, "edges")
	// Output:
	// {Src:a Dst:b Weight:90}
	// {Src:b Dst:c Weight:70}
	// {Src:a Dst:c Weight:30}
	// {Src:c Dst:d Weight:80}
	// {Src:b Dst:d Weight:20}
}

// Exams that share a student need different days.
func ExampleRun_color() {
	type exam struct {
		Name string `parquet:"id"`
		Day  int32  `parquet:"color"`
	}
	printTable[exam](pipeline.Job{Color: &transforms.ColorParams{}}, "src,dst\nart,math\nlaw,math\nmath,music\n", "colors")
	// Output:
	// {Name:art Day:1}
	// {Name:law Day:1}
	// {Name:math Day:0}
	// {Name:music Day:1}
}

// No teacher gives two lessons in one hour, and no class has two.
func ExampleRun_schedule() {
	type lesson struct {
		Teacher string `parquet:"src"`
		Class   string `parquet:"dst"`
		Hour    int32  `parquet:"round"`
	}
	printTable[lesson](pipeline.Job{Schedule: &pipeline.Schedule{}}, "src,dst\nAda,4a\nAda,4b\nBo,4a\nBo,4b\n", "rounds")
	// Output:
	// {Teacher:Ada Class:4a Hour:0}
	// {Teacher:Ada Class:4b Hour:1}
	// {Teacher:Bo Class:4a Hour:1}
	// {Teacher:Bo Class:4b Hour:0}
}

// Ports 0 and 1 are on one switch, and so are 2 and 3, so each two take different links.
func ExampleRun_route() {
	type request struct {
		Src     int64   `parquet:"src"`
		Dst     int64   `parquet:"dst"`
		UpLinks []int32 `parquet:"up_links,list"`
	}
	printTable[request](pipeline.Job{Route: &transforms.RouteParams{Radix: 2, Height: 2}}, "src,dst\n0,2\n1,0\n2,3\n", "routes")
	// Output:
	// {Src:0 Dst:2 UpLinks:[0]}
	// {Src:1 Dst:0 UpLinks:[1]}
	// {Src:2 Dst:3 UpLinks:[1]}
}
