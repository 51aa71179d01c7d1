package main

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/links"
	"github.com/hopmill/hopmill/internal/rng"
	"github.com/hopmill/hopmill/kernels/csc"
	"github.com/hopmill/hopmill/kernels/sample"
)

// workload is a graph, and the seeds of an epoch's batches.
type workload struct {
	graph   *sample.Graph
	hops    sample.Hops
	batches int
	seeds   func(key sample.Key) sample.Seeds
}

func graphOf(data, prefix string) csc.Graph {
	return csc.Graph{ColPtr: arr.Cast(load[int64](data, prefix+"colptr"), arrow.PrimitiveTypes.Int32), Row: load[int32](data, prefix+"row")}
}

func ofBatch(values arrow.Array, key sample.Key) arrow.Array {
	if values == nil {
		return nil
	}
	return arr.Slice(values, int(key.Batch)*batchSize, min(int(key.Batch+1)*batchSize, values.Len()))
}

func nodeWorkload(g *sample.Graph, hops sample.Hops, nodes, times arrow.Array) workload {
	return workload{g, hops, (nodes.Len() + batchSize - 1) / batchSize, func(key sample.Key) sample.Seeds {
		return sample.Seeds{Nodes: ofBatch(nodes, key), Times: ofBatch(times, key)}
	}}
}

func typedWorkload(data string) workload {
	g := graphOf(data, "typed_")
	g.Relation = load[int32](data, "typed_relation")
	return nodeWorkload(must(must(sample.NewGraph(g)).By(sample.Uniform)), sample.Hops{Fanout: []int{8, 5, 3}}, load[int64](data, "typed_seeds"), nil)
}

func timedWorkload(data string) workload {
	g := graphOf(data, "")
	g.Time = load[int64](data, "time")
	return nodeWorkload(must(sample.NewGraph(g)), sample.Hops{Fanout: fanout}, load[int64](data, "seeds"), load[int64](data, "seed_time"))
}

// linkWorkload draws a negative for each positive, and keeps the positives out of the neighborhoods.
func linkWorkload(data string) workload {
	g := graphOf(data, "")
	all, nodes := links.Pairs{Src: arr.Int64s(g.Row)}, g.ColPtr.Len()-1
	for node, end := range arr.Int64s(g.ColPtr)[1:] {
		all.Dst = append(all.Dst, slices.Repeat([]int64{int64(node)}, int(end)-len(all.Dst))...)
	}
	known := links.NewKnown(0, nodes, []links.Pairs{all})
	negatives := links.Negatives{Relations: []links.Relation{{End: int64(nodes), Reverse: -1}}, Splits: 3}
	src, dst := load[int64](data, "link_src"), load[int64](data, "link_dst")
	return workload{must(sample.NewGraph(g)), sample.Hops{Fanout: fanout}, (src.Len() + batchSize - 1) / batchSize, func(key sample.Key) sample.Seeds {
		p := links.Pairs{Src: arr.Int64s(ofBatch(src, key)), Dst: arr.Int64s(ofBatch(dst, key))}
		p.EdgeID = make([]int64, len(p.Src))
		drawn, random := make([]int64, len(p.Src)), rng.Key(key.Epoch).With(key.Batch)
		for i := range drawn {
			negatives.Draw(drawn[i:i+1], &known, p, i, random, i)
		}
		seeds, pairs := p.With(drawn).Seeds(len(p.Src))
		seeds.Exclude = pairs.Targets(arr.Int64s(seeds.Nodes), negatives.Relations, false)
		return seeds
	}}
}
