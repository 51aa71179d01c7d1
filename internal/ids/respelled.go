package ids

import "strconv"

// Respelled ends a message about an id that was not found. If the id is a number, another table may spell it otherwise.
func Respelled(id string) string {
	if _, err := strconv.ParseFloat(id, 64); err != nil {
		return ""
	}
	return "; ids match by their spelling, so 7, 007 and 7.0 differ"
}
