package partition

import (
	"encoding/json"
	"io"
	"path"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/io/dataset"
)

// writeTable stages some pieces as files of a table, of at most size rows. convert
// gives the rows as they are stored, and is called once with nil if there are no pieces.
func (w *partWriter) writeTable(name string, from source, size int, convert func(columns.Set) columns.Set) error {
	pieces := w.read(from.content, from.group)
	for lo, hi := range core.Chunks(0, rowCount(w.pieces[from]), size) {
		rows, err := pieces.next(hi - lo)
		if err != nil {
			return err
		}
		if err := w.add(core.StageRows(w.task, name, convert(rows))); err != nil {
			return err
		}
	}
	return nil
}

// withLocal returns rows with local indexes in place of the whole graph's, in some int64 columns.
func (w *partWriter) withLocal(rows columns.Set, names ...string) columns.Set {
	for _, name := range names {
		rows = core.Replaced(rows, name, arr.Of(arr.Convert[int64](w.part.Local(arr.Int32s(rows.Get(name))))))
	}
	return rows
}

func (w *partWriter) writeEdgeFeatures() error {
	for number, table := range edgeTables(w.task) {
		encoded := annotate.FeaturesIn(w.task, core.TableEdgeFeatures, table)
		name, size := core.Scoped(core.TableEdgeFeatures, table), core.RowsPerBlock(encoded.Width+encoded.Codes)
		err := w.writeTable(name, source{contentEdgeFeatures, number}, size, func(rows columns.Set) columns.Set {
			if rows == nil {
				return annotate.NewFeatureRows(encoded, nil).Block(0).Columns
			}
			return rows
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeSeeds keeps, of each split, the owned seeds in their order.
func (w *partWriter) writeSeeds() error {
	w.manifest.Splits = graph.SplitsOf(w.task)
	encoding := graph.SeedEncoding{Label: w.manifest.SeedLabel, Features: w.manifest.SeedFeatures}
	fileRows := core.RowsPerBlock(encoding.Layout().Bytes() / 4)
	for number, split := range w.manifest.Splits {
		from := source{contentSeeds, number}
		w.manifest.Splits[number].Seeds = int64(rowCount(w.pieces[from]))
		if w.pieces[from] == nil && number > 0 {
			continue
		}
		err := w.writeTable(core.TableSeeds, from, fileRows, func(rows columns.Set) columns.Set {
			if rows == nil {
				rows = columns.Of("index", arr.Of[int64](nil))
			}
			return graph.SeedRows(0, split.Name, annotate.StoredSeeds(encoding, w.withLocal(rows, "index"))).Columns
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *partWriter) writeLinks() error {
	from := source{contentLinks, 0}
	if w.manifest.Part.Links != nil {
		w.manifest.Statistics["links"] = int64(rowCount(w.pieces[from]))
	}
	if w.pieces[from] == nil {
		return nil
	}
	return w.writeTable(graph.TableLinks, from, core.BlockRows, func(rows columns.Set) columns.Set {
		return graph.LinkRows(flow.Block{Columns: w.withLocal(rows, "src", "dst")})
	})
}

// writeManifest hands all the part's files to the commit.
func (w *partWriter) writeManifest() error {
	updates := kindPart.Meta(w.task.Input(kindPart)[0]).Updates
	staged, folder := core.NameFiles(&w.manifest, w.files, updates), w.manifest.Part.Path
	for _, f := range w.manifest.AllFiles() {
		name := path.Join(folder, f.Path)
		f.Path = staged[f.Path]
		core.StagedFile{File: f, Name: name}.Emit(w.task)
	}
	core.ManifestEntry{Parts: []dataset.Part{*w.manifest.Part}}.Emit(w.task)
	return core.StagedFile{Name: path.Join(folder, dataset.ManifestName)}.Write(w.task, ".json", func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(w.manifest)
	})
}
