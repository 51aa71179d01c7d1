package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

// shop holds the tables of a database, and changes them at random. It may also have the edge table "likes", from users to tags.
// A row that goes leaves a bad one in its place, so that the positions in a whole table are the edge ids that the rows have had.
type shop struct {
	t                   *testing.T
	random              *rand.Rand
	Timed, Likes, Names bool
	Dates               bool // whether the times are dates, some with a time of day
	Graph               transforms.GraphParams
	night, nextID       int
	rows                map[string][][]string // the id, a number that is its time or its feature, and the keys
	likes               [][]string
}

// shopTable is a node table. Its first key gives it any times.
type shopTable struct {
	name string
	keys []transforms.Reference
}

var shopTables = []shopTable{
	{"days", nil},
	{"users", nil},
	{"orders", []transforms.Reference{{Column: "a", Type: "days"}, {Column: "b", Type: "users"}, {Column: "c", Type: "orders"}}},
	{"lines", []transforms.Reference{{Column: "a", Type: "orders"}, {Column: "b", Type: "tags", Implied: true}}},
}

func newShop(t *testing.T, seed uint64) *shop {
	s := &shop{t: t, random: rand.New(rand.NewPCG(seed, 24)), rows: map[string][][]string{}, Timed: seed%4 < 3, Likes: seed%2 == 0, Names: seed%3 == 0}
	s.Dates, s.Graph = seed%4 == 1, transforms.GraphParams{Dedupe: s.chance(3), DropLoops: seed%6 == 3}
	for _, table := range shopTables {
		s.addRows(table, 14)
	}
	s.addLikes()
	return s
}

func (s *shop) chance(oneIn int) bool { return s.random.IntN(oneIn) == 0 }

// drawRow returns one that is not bad.
func (s *shop) drawRow(table string) []string {
	for {
		if row := s.rows[table][s.random.IntN(len(s.rows[table]))]; row[0] != "" {
			return row
		}
	}
}

// drawKey returns a key that is sometimes null, and sometimes one that no node will ever have.
func (s *shop) drawKey(r transforms.Reference) string {
	switch {
	case r.Implied && !s.chance(5):
		return fmt.Sprint(s.random.IntN(12 + 4*s.night))
	case r.Implied:
		return ""
	case s.chance(5):
		return []string{"", "", "-7", "nobody"}[s.random.IntN(4)]
	}
	return s.drawRow(r.Type)[0]
}

// addRows appends n rows to a table, some of which are bad or take the place of old ones, and returns them.
func (s *shop) addRows(table shopTable, n int) [][]string {
	first := len(s.rows[table.name])
	for i := range n {
		s.nextID++
		row := []string{fmt.Sprint(s.nextID * 37 % 1009), fmt.Sprint(10 + s.random.IntN(20)), "", "", ""}
		if s.Names && s.night == 1 && i == 0 { // It turns all the ids into strings.
			row[0] = "x7"
		}
		if s.Dates && table.name == "days" {
			row[1] = fmt.Sprint("2024-01-0", 1+s.random.IntN(3), []string{"", "T10:00"}[i%2])
		}
		s.rows[table.name] = append(s.rows[table.name], row)
		for k, r := range table.keys {
			row[2+k] = s.drawKey(r)
		}
		switch at := s.random.IntN(first + 1); {
		case s.night > 1 && at < first && s.rows[table.name][at][0] != "" && s.chance(2):
			s.replace(table, s.rows[table.name][at], row)
		case i == 2 && table.name == "lines":
			row[0] = ""
		}
	}
	return s.rows[table.name][first:]
}

// replace makes a new row take the place of an old one, with the same time.
func (s *shop) replace(table shopTable, old, row []string) {
	if row[4] == row[0] {
		row[4] = old[0]
	}
	if s.Timed && table.name == "days" {
		row[1] = old[1]
	} else if s.Timed {
		row[2] = old[2]
	}
	row[0], old[0] = old[0], ""
}

func (s *shop) addLikes() [][]string {
	first := len(s.likes)
	for i := 0; s.Likes && i < 6; i++ {
		s.nextID++
		s.likes = append(s.likes, []string{s.drawRow("users")[0], fmt.Sprint(s.random.IntN(20)), fmt.Sprint(s.nextID), fmt.Sprint(10 + s.random.IntN(20))})
	}
	return s.likes[first:]
}

// remove takes a node from the tables, with the rows that take their times from it, and clears the keys that name them. It adds their ids to gone.
func (s *shop) remove(nodeType, id string, gone map[string][][]string) {
	gone[nodeType] = append(gone[nodeType], []string{id})
	s.likes = slices.DeleteFunc(s.likes, func(r []string) bool { return nodeType == "users" && r[0] == id || nodeType == "tags" && r[1] == id })
	for _, table := range shopTables {
		for _, row := range s.rows[table.name] {
			switch {
			case row[0] == id && table.name == nodeType:
				row[0] = ""
			case row[0] != "" && s.Timed && table.keys != nil && table.keys[0].Type == nodeType && row[2] == id:
				s.remove(table.name, row[0], gone)
			}
			for k, r := range table.keys {
				if r.Type == nodeType && row[2+k] == id {
					row[2+k] = ""
				}
			}
		}
	}
}

func (s *shop) file(header string, rows [][]string) string {
	return csvFile(s.t, tableOf(header, len(rows), func(i int) string { return strings.Join(rows[i], ",") }))
}

// whole returns the job that prepares all the tables, for the first time or else like an earlier graph.
func (s *shop) whole(like string) pipeline.Job {
	j := pipeline.Job{Prepare: &pipeline.Prepare{IndexedEdges: true}, GraphParams: s.Graph, Like: like, AllowLeak: leak.Kinds, Out: s.t.TempDir(), Shards: 1 + s.random.IntN(12)}
	j.SkipBadRows = true
	for _, table := range shopTables {
		p := transforms.NodeParams{Type: table.name, ID: "id", References: table.keys}
		if like == "" && (table.name == "users" || table.name == "orders") {
			p.Features = []string{"x"}
		}
		if s.Timed && table.name == "days" {
			p.Time = "x"
		} else if s.Timed && table.keys != nil {
			p.TimeFrom = "a"
		}
		j.NodeTables = append(j.NodeTables, pipeline.NodeTable{Path: s.file("id,x,a,b,c", s.rows[table.name]), NodeParams: p})
	}
	if s.Likes {
		p := transforms.EdgeParams{Relation: "likes", SrcType: "users", DstType: "tags", EdgeID: "eid", Weight: "x"}
		if s.Timed {
			p.Time = "x"
		}
		j.EdgeTables = []pipeline.EdgeTable{{Path: s.file("src,dst,eid,x", s.likes), EdgeParams: p}}
	}
	return j
}

// change makes a night's changes to the tables, and returns the job that makes them to a graph.
func (s *shop) change(old *dataset.Dataset) pipeline.Job {
	s.night++
	j := pipeline.Job{Graph: old.Dir, Update: new(transforms.UpdateParams), Out: s.t.TempDir(), Shards: 1 + s.random.IntN(20)}
	j.SkipBadRows = true
	if s.Graph.DropLoops { // The graph cannot tell that no loop names a tag.
		j.Update.IsolatedNodes = "drop"
	}
	for _, table := range shopTables {
		if table.name == "lines" && j.NodeTables == nil || !s.chance(4) {
			j.NodeTables = append(j.NodeTables, pipeline.NodeTable{Path: s.file("id,x,a,b,c", s.addRows(table, 6)), NodeParams: transforms.NodeParams{Type: table.name}})
		}
	}
	if s.Likes && s.chance(2) {
		j.EdgeTables = []pipeline.EdgeTable{{Path: s.file("src,dst,eid,x", s.addLikes())}}
	}
	if s.night != 2 {
		return j
	}
	gone := map[string][][]string{}
	s.remove("tags", fmt.Sprint(s.random.IntN(12)), gone)
	for _, table := range shopTables {
		s.remove(table.name, s.drawRow(table.name)[0], gone)
		s.remove(table.name, "x7", gone)
	}
	for _, name := range []string{"tags", "days", "users", "orders", "lines"} {
		j.Update.Remove = append(j.Update.Remove, transforms.Removal{Name: name, Path: s.file("id", gone[name])})
	}
	return j
}
