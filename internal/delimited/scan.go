// Package delimited stands on both sides of Arrow's CSV reader. Before it, Tidy
// turns text as people type it into the regular CSV that the reader demands.
// After it, Integers converts ids more strictly than the reader would.
package delimited

import "bytes"

// Blanks, as a separator, stands for any run of spaces and tabs.
const Blanks = ' '

// noBreakSpace pads cells that were pasted from a web page.
var noBreakSpace = []byte("\u00a0")

// Row is one record of delimited text.
type Row struct {
	Line   int      // where it starts, counted from 1
	Offset int      // the same in bytes
	Cells  [][]byte // without the blanks around them, but with their quotes
	// Remark is set if it starts like a comment: with # or %, then a blank, the
	// same mark again or nothing. A row that starts with "#tag" is data.
	Remark bool
	// BadQuote is set if a cell opens a quote that does not close at its end.
	BadQuote bool
}

// filled returns how many cells are left without the empty ones at the end.
func (r *Row) filled(emptyStrings bool) int {
	n := len(r.Cells)
	for n > 0 && (len(r.Cells[n-1]) == 0 || !emptyStrings && string(r.Cells[n-1]) == `""`) {
		n--
	}
	return n
}

type scanner struct {
	text      []byte
	separator byte
	comment   []byte // lines that start with it are passed over
	at, line  int
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func isRemark(text []byte) bool {
	if len(text) == 0 || text[0] != '#' && text[0] != '%' {
		return false
	}
	return len(text) == 1 || text[1] == text[0] || text[1] == ' ' || text[1] == '\t' || isLineEnd(text[1])
}

func (s *scanner) isPadding(c byte) bool { return c == ' ' || c == '\t' && s.separator != '\t' }

func (s *scanner) endsCell(at int) bool {
	if at == len(s.text) {
		return true
	}
	c := s.text[at]
	return c == s.separator || isLineEnd(c) || c == '\t' && s.separator == Blanks
}

func (s *scanner) endsRow() bool { return s.at == len(s.text) || isLineEnd(s.text[s.at]) }

func (s *scanner) pastPadding(at int) int {
	for at < len(s.text) {
		switch {
		case s.isPadding(s.text[at]):
			at++
		case s.text[at] == noBreakSpace[0] && bytes.HasPrefix(s.text[at:], noBreakSpace):
			at += len(noBreakSpace)
		default:
			return at
		}
	}
	return at
}

func (s *scanner) withoutEndPadding(cell []byte) []byte {
	for len(cell) > 0 {
		switch last := cell[len(cell)-1]; {
		case s.isPadding(last):
			cell = cell[:len(cell)-1]
		case last == noBreakSpace[1] && bytes.HasSuffix(cell, noBreakSpace):
			cell = cell[:len(cell)-len(noBreakSpace)]
		default:
			return cell
		}
	}
	return cell
}

// next reads a row into row, reusing its cells. An empty line has none.
func (s *scanner) next(row *Row) {
	*row = Row{Line: s.line, Offset: s.at, Cells: row.Cells[:0]}
	s.at = s.pastPadding(s.at)
	row.Remark = isRemark(s.text[s.at:])
	if len(s.comment) > 0 && bytes.HasPrefix(s.text[s.at:], s.comment) {
		for !s.endsRow() {
			s.at++
		}
	}
	for more := !s.endsRow(); more; {
		row.Cells = append(row.Cells, s.cell(row))
		if more = !s.endsRow(); more && s.separator != Blanks {
			s.at = s.pastPadding(s.at + 1)
		}
	}
	if bytes.HasPrefix(s.text[s.at:], []byte("\r\n")) {
		s.at++
	}
	s.at, s.line = min(s.at+1, len(s.text)), s.line+1
}

// cell reads one cell and the padding after it.
func (s *scanner) cell(row *Row) []byte {
	start, end := s.at, s.at
	if start < len(s.text) && s.text[start] == '"' && !row.BadQuote {
		if end = s.closingQuote(start, row.Remark); end > start {
			cell := s.text[start:end]
			s.line += bytes.Count(cell, []byte("\n")) + bytes.Count(cell, []byte("\r")) - bytes.Count(cell, []byte("\r\n"))
			s.at = s.pastPadding(end)
			return cell
		}
		row.BadQuote = true
	}
	for !s.endsCell(end) {
		end++
	}
	s.at = s.pastPadding(end)
	return s.withoutEndPadding(s.text[start:end])
}

// closingQuote returns the end of the quoted cell at start, or start if the
// quote does not close where a cell may end.
func (s *scanner) closingQuote(start int, onThisLine bool) int {
	for at := start + 1; at < len(s.text) && (!onThisLine || !isLineEnd(s.text[at])); at++ {
		if s.text[at] != '"' {
			continue
		}
		if at++; at < len(s.text) && s.text[at] == '"' {
			continue
		}
		if s.endsCell(at) || s.endsCell(s.pastPadding(at)) {
			return at
		}
		break
	}
	return start
}

// Head returns the first rows of text that are not empty, up to limit of them
// beside the remarks. Lines that start with comment, if given, are left out.
func Head(text []byte, separator byte, comment string, limit int) []Row {
	s := scanner{text: text, separator: separator, comment: []byte(comment), line: 1}
	var rows []Row
	for s.at < len(text) && limit > 0 {
		var row Row
		if s.next(&row); row.filled(true) > 0 {
			rows = append(rows, row)
			if !row.Remark {
				limit--
			}
		}
	}
	return rows
}
