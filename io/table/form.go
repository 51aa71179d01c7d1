package table

// A Form says how a file holds its table, as detected or as [Options] gave it.
type Form struct {
	// Format is "text", "Parquet" or "Arrow IPC".
	Format string
	// Delimiter is spelled as in [Options]. It is empty unless the file is text with several columns.
	Delimiter string
	// Header says that the file names its columns, as all but text must.
	Header bool
}

// Form returns that of the split's file.
func (s Split) Form() Form {
	text := s.source.Text
	if text == nil {
		return Form{Format: map[fileFormat]string{parquetFormat: "Parquet", arrowFormat: "Arrow IPC"}[s.source.Format], Header: true}
	}
	f := Form{Format: "text", Delimiter: text.Delimiter, Header: text.Header}
	switch f.Delimiter {
	case "\t":
		f.Delimiter = "tab"
	case blanks:
		f.Delimiter = "space"
	}
	return f
}
