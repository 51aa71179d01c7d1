package table

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// add appends a cell of text, or says what is wrong with it.
func (b *builder) add(cell []byte) (problem string) {
	if b.kind == ID && len(cell) > 0 {
		return b.addID(cell)
	}
	if b.kind >= Time || b.optional {
		cell = bytes.TrimSpace(cell)
	}
	switch {
	case len(cell) == 0:
		return b.addMissing(isEmpty)
	case b.optional && b.kind != Text && b.kind != Texts && isMissing(cell):
		return b.addMissing("")
	case b.kind == Integer:
		problem = b.addInteger(cell)
	case b.kind == Number:
		problem = b.addNumber(cell)
	case b.kind == Time:
		problem = b.addTime(cell)
	case b.kind == Text:
		problem = b.addString(cell)
	case b.kind == Numbers:
		problem = b.addNumbers(cell)
	default:
		problem = b.addTexts(cell)
	}
	return b.endRow(problem)
}

// addInteger takes "3.0" in an optional column, since that is how data frames
// write integers among missing values.
func (b *builder) addInteger(cell []byte) (problem string) {
	digits := cell
	if b.optional {
		digits = bytes.TrimSuffix(cell, []byte(".0"))
	}
	v, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil {
		return holds(cell, "is not a 64-bit integer")
	}
	b.integers = append(b.integers, uint64(v))
	return ""
}

func (b *builder) addNumber(cell []byte) (problem string) {
	if b.exact && len(b.integers) == len(b.numbers) {
		if v, err := strconv.ParseInt(string(cell), 10, 64); err == nil {
			b.integers, b.numbers = append(b.integers, uint64(v)), append(b.numbers, float64(v))
			return ""
		}
	}
	v, ok := parseShortcut(cell)
	if !ok {
		v, problem = parseNumber(cell, b.decimalComma)
	}
	if problem != "" && b.optional && isWord(string(cell)) {
		return problem + " (write a missing value as an empty cell or NA, or read the column as categories)"
	}
	b.numbers = append(b.numbers, v)
	return problem
}

func (b *builder) addString(s []byte) (problem string) {
	if !utf8.Valid(s) {
		return notUTF8(s)
	}
	b.strings.add(s)
	return ""
}

// parseShortcut reads a single digit or a boolean.
func parseShortcut(cell []byte) (v float64, ok bool) {
	if isDigit(cell[0]) {
		return float64(cell[0] - '0'), len(cell) == 1
	}
	return parseBoolean(cell)
}

func parseBoolean(cell []byte) (v float64, ok bool) {
	if bytes.EqualFold(cell, []byte("true")) {
		return 1, true
	}
	return 0, bytes.EqualFold(cell, []byte("false"))
}

// missingWords stand for a missing number.
var missingWords = []string{"NA", "N/A", "#N/A", "<NA>", "NaN", "-NaN", "null", "None"}

func isMissing(cell []byte) bool {
	return len(cell) == 0 || !isDigit(cell[len(cell)-1]) &&
		slices.ContainsFunc(missingWords, func(word string) bool { return bytes.EqualFold(cell, []byte(word)) })
}

func (b *builder) addID(cell []byte) (problem string) {
	if !b.isText {
		v, negative, ok := parseCanonical(cell)
		huge := !negative && v > math.MaxInt64
		if clash := negative && b.huge || huge && b.negative; ok && !clash {
			b.integers, b.negative, b.huge = append(b.integers, v), b.negative || negative, b.huge || huge
			return ""
		}
		b.moveToStrings()
	}
	if !utf8.Valid(cell) {
		return notUTF8(cell)
	}
	if bytes.IndexByte(cell, 0) >= 0 || bytes.HasPrefix(cell, []byte(byteOrderMark)) {
		return holds(cell, "has a NUL or a byte-order mark in it (the file is damaged, or several were joined)")
	}
	b.strings.add(cell)
	return ""
}

// moveToStrings loses nothing, since an integer has one canonical spelling.
func (b *builder) moveToStrings() {
	b.isText = true
	b.strings.reset()
	var digits [20]byte
	for _, v := range b.integers {
		if b.huge {
			b.strings.add(strconv.AppendUint(digits[:0], v, 10))
		} else {
			b.strings.add(strconv.AppendInt(digits[:0], int64(v), 10))
		}
	}
}

// parseCanonical accepts just what strconv writes for an int64 or a uint64.
func parseCanonical(cell []byte) (v uint64, negative, ok bool) {
	const largest = "18446744073709551615"
	if negative = len(cell) > 0 && cell[0] == '-'; negative {
		cell = cell[1:]
	}
	n := len(cell)
	if n == 0 || cell[0] == '0' && (n > 1 || negative) || n > len(largest) || n == len(largest) && string(cell) > largest {
		return 0, false, false
	}
	for _, c := range cell {
		if !isDigit(c) {
			return 0, false, false
		}
		v = v*10 + uint64(c-'0')
	}
	if negative {
		return -v, true, v <= 1<<63
	}
	return v, false, true
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// parseNumber reads a decimal point or a decimal comma. A mark that may instead
// group thousands is read only if it is the column's own decimal mark.
func parseNumber(cell []byte, decimalComma bool) (v float64, problem string) {
	foreignMark := byte(',')
	if decimalComma {
		foreignMark = '.'
	}
	if mayGroupThousands(cell, foreignMark) {
		return 0, holds(cell, "may have a decimal mark or a thousands separator (write numbers as 1234.5)")
	}
	var buf [32]byte
	spelled := cell
	if i := bytes.IndexByte(cell, ','); i >= 0 {
		spelled = append(buf[:0], cell...)
		spelled[i] = '.'
	}
	v, err := strconv.ParseFloat(string(spelled), 64)
	if err != nil {
		return 0, holds(cell, "is not a number")
	}
	return v, ""
}

// mayGroupThousands reports whether cell is like 1,234 with the given mark.
func mayGroupThousands(cell []byte, mark byte) bool {
	i := len(cell) - 4
	if i < 1 || cell[i] != mark {
		return false
	}
	whole := bytes.TrimLeft(cell[:i], "+-")
	return len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && allDigits(whole) && allDigits(cell[i+1:])
}

func allDigits[Cell string | []byte](cell Cell) bool {
	for i := range len(cell) {
		if !isDigit(cell[i]) {
			return false
		}
	}
	return len(cell) > 0
}
