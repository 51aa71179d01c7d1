package dataset

// Partition reports on the table "assignment".
type Partition struct {
	// Parts is the number of parts that was asked for.
	Parts int `json:"parts"`
	CountedEdges
	// Cut is the weight of the edges, or of a hypergraph's nets, that span parts.
	// An edge and the reverse that makes it undirected count once.
	Cut float64 `json:"cut"`
	// CutMatrix says between which parts the cut lies. It is nil for a hypergraph.
	CutMatrix *CutMatrix `json:"cut_matrix,omitempty"`
	// Connectivity sums, over the nets, their weight times one less than the number of
	// parts that they span. In a graph, a node and its out-neighbors are a net, so
	// this is the number of copies in a halo of one hop.
	Connectivity int64 `json:"connectivity_minus_1"`
	// ReplicationFactor is how many parts a net spans on average, by weight: in a graph, how many parts hold a node or its copy.
	ReplicationFactor float64 `json:"replication_factor"`
	// EmptyParts counts those without a node.
	EmptyParts int `json:"empty_parts"`
	// Balanced says whether every part is within every limit.
	Balanced bool `json:"balanced"`
	// Weights has an entry for each thing that was balanced, as the table "node_weights" has a column.
	Weights []Balance `json:"weights"`
	// EdgeSample holds up to 512 of the pairs that the counted edges join. By those, an update tells
	// whether it has the same graph. It is empty for a hypergraph.
	EdgeSample EdgeSample `json:"edge_sample,omitempty"`
	// Update is set if the partition updates a previous one.
	Update *PartitionUpdate `json:"update,omitempty"`
}

// PartitionUpdate compares a partition with the one that it updates, and with those that it could have been.
type PartitionUpdate struct {
	// PreviousCRC32 is the checksum of the previous partition's file partition.txt.
	PreviousCRC32 string `json:"previous_crc32"`
	// Updates counts those that led from a fresh partition to this one.
	Updates int `json:"updates"`
	// Kept and Moved count the nodes of both partitions that are in the same part and in another.
	Kept  int64 `json:"kept"`
	Moved int64 `json:"moved"`
	// Added counts the nodes that only this partition has, and Removed those that only the previous one has.
	Added   int64 `json:"added"`
	Removed int64 `json:"removed"`
	// FreshCut is the cut that the same job gives without a previous partition.
	FreshCut float64 `json:"fresh_cut"`
	// RandomCut is the cut to be expected if each node drew its part by chance.
	RandomCut float64 `json:"random_cut"`
	// FollowsHeldOut says that the previous parts were accepted although they may follow held-out edges.
	FollowsHeldOut bool `json:"follows_held_out,omitempty"`
	// FollowsUntil is the latest Until of the earlier partitions, if that is later than this one's.
	FollowsUntil *int64 `json:"follows_until,omitempty"`
}

// CountedEdges says which edges a partition follows and reports on. The others are held out or late.
type CountedEdges struct {
	// TrainOnly leaves out the edges of valid and test.
	TrainOnly bool `json:"train_only,omitempty"`
	// Until, if set, is the time of the last training link, and leaves out the edges after it.
	Until *int64 `json:"until,omitempty"`
}

// All reports whether no edge is left out.
func (c CountedEdges) All() bool { return !c.TrainOnly && c.Until == nil }

// CutMatrix is the lower triangle of a matrix whose rows and columns are parts, or runs of them.
type CutMatrix struct {
	// PartsPerRow is 1 for up to 64 parts. Part p belongs to row p / PartsPerRow.
	PartsPerRow int `json:"parts_per_row"`
	// Rows[i][j], for j up to i, is the weight of the cut edges between rows i and j, in either
	// direction. All of them add up to the cut.
	Rows [][]float64 `json:"rows"`
}

// Balance says how one weight is spread over the parts.
type Balance struct {
	// Name is that of its column in the table "node_weights", and Total that column's sum.
	Name  string `json:"name"`
	Total int64  `json:"total"`
	// Limit is (1 + imbalance) × ceil(Total / parts), rounded down.
	Limit int64 `json:"limit"`
	// Lightest and Heaviest are the extremes among the parts, and LightestPart and HeaviestPart say where.
	Lightest     int64 `json:"lightest"`
	LightestPart int   `json:"lightest_part"`
	Heaviest     int64 `json:"heaviest"`
	HeaviestPart int   `json:"heaviest_part"`
	// Average is Total over the number of parts.
	Average float64 `json:"average"`
	// Balance is Heaviest over Average.
	Balance float64 `json:"balance"`
}

// Part describes a part of a partition that is a graph of its own. Its indexes
// are local: within each node type, the nodes that it owns are first, and its halo follows hop by hop.
type Part struct {
	// Number counts from 0 among Parts.
	Number int `json:"number"`
	Parts  int `json:"parts"`
	// NodesPerHop holds the number of owned nodes, then that of each hop of the halo.
	NodesPerHop []int64 `json:"nodes_per_hop"`
	// Edges is the number of its edges, and GlobalNodes that of the whole graph's nodes.
	Edges       int64 `json:"edges"`
	GlobalNodes int64 `json:"global_nodes"`
	// MostOwned is the most nodes that any part owns, and MostTrainSeeds the most seeds that any has in the
	// training split, or MostOwned without splits. Both are 0 in a part that hopmill 0.1.0 wrote.
	MostOwned      int64 `json:"most_owned,omitempty"`
	MostTrainSeeds int64 `json:"most_train_seeds,omitempty"`
	// Path is its folder, relative to the partition's dataset.
	Path string `json:"path"`
	// Types has an entry for each of a typed graph's node types.
	Types []PartType `json:"node_types,omitempty"`
	// Links is set if the graph has links. The part has those whose destination it owns.
	Links *PartLinks `json:"links,omitempty"`
}

// PartType describes a part's nodes of one type.
type PartType struct {
	// NodesPerHop and MostOwned are as in [Part].
	NodesPerHop []int64 `json:"nodes_per_hop"`
	MostOwned   int64   `json:"most_owned"`
}

// PartLinks is what a part's batches of links need to know of the whole graph. It is the same in all parts.
type PartLinks struct {
	// MostTrain is the most training links that any part has, and LastTrainTime the time of the last one, or 0 without times.
	MostTrain     int64 `json:"most_train"`
	LastTrainTime int64 `json:"last_train_time,omitempty"`
	// HidingGroups has a number for each relation. A pair hides the edges of those that share its relation's.
	HidingGroups []int32 `json:"hiding_groups"`
	// TwoKinds says for each relation whether its sources and destinations are different kinds of node within one type.
	TwoKinds []bool `json:"two_kinds"`
	// Pairs counts an average part's pairs of nodes by how many training links join them, and Crowding is
	// about the chance that a negative falls on one. They bound the batch size.
	Pairs    map[int64]int64 `json:"pairs,omitempty"`
	Crowding float64         `json:"crowding,omitempty"`
}

// Owned returns the number of nodes that the part owns.
func (p Part) Owned() int64 { return p.NodesPerHop[0] }

// Hops returns the depth of the halo.
func (p Part) Hops() int { return len(p.NodesPerHop) - 1 }

// fits reports whether the part describes each of so many node types and relations.
func (p Part) fits(types, relations int) bool {
	for _, t := range p.Types {
		if len(t.NodesPerHop) != len(p.NodesPerHop) {
			return false
		}
	}
	relations = max(1, relations)
	return len(p.Types) == types && (p.Links == nil || len(p.Links.HidingGroups) == relations && len(p.Links.TwoKinds) == relations)
}
