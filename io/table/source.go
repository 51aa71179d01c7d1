package table

import "io"

// A source says how to read a split. One of Text and Parquet is set.
type source struct {
	Size    int64        `json:"size"` // of the whole file
	Fields  []field      `json:"fields"`
	Text    *textLayout  `json:"text,omitempty"`
	Parquet *parquetSpan `json:"parquet,omitempty"`
}

// readFile reads the split in its file's format.
func (s Split) readFile(file *io.SectionReader, fn func(Chunk) error) error {
	if s.source.Text != nil {
		return s.readText(file, fn)
	}
	return s.readParquet(file, fn)
}
