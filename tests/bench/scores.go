package main

import (
	"errors"
	"fmt"
	"html"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// score is a ratio to a peer, and its goal.
type score struct {
	work, unit    string
	ratio, goal   float64
	isLowerBetter bool
}

type scores []score

func (s *scores) atMost(work, unit string, ratio, goal float64) {
	s.put(score{work, unit, ratio, goal, true})
}

func (s *scores) atLeast(work, unit string, ratio, goal float64) {
	s.put(score{work, unit, ratio, goal, false})
}

func (s *scores) put(added score) {
	if i := slices.IndexFunc(*s, func(old score) bool { return old.work == added.work }); i >= 0 {
		(*s)[i] = added
	} else {
		*s = append(*s, added)
	}
}

// margin is how many times better than its goal a score is.
func (s score) margin() float64 {
	if s.isLowerBetter {
		return s.goal / s.ratio
	}
	return s.ratio / s.goal
}

const scoresHeader = "| Work | Result | Goal | Met |\n|---|---|---:|---|\n"

func (s scores) table() string {
	text := scoresHeader
	for _, one := range s {
		text += fmt.Sprintf("| %s | %s %s | %s %g× | %s |\n", one.work, times(one.ratio), one.unit,
			map[bool]string{true: "≤", false: "≥"}[one.isLowerBetter], one.goal, map[bool]string{true: "Yes", false: "No"}[one.margin() >= 1])
	}
	return text
}

var scoreRow = regexp.MustCompile(`^\| (.+) \| ([\d.]+)× (.+) \| ([≤≥]) ([\d.]+)× \| \w+ \|\n`)

// report merges the scores into the table that a page has, and draws that beside the page.
func (s scores) report(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, found := strings.Cut(string(page), scoresHeader)
	if !found {
		return fmt.Errorf("%s has no table of scores", path)
	}
	var all scores
	for row := scoreRow.FindStringSubmatch(rest); row != nil; row = scoreRow.FindStringSubmatch(rest) {
		ratio, _ := strconv.ParseFloat(row[2], 64) // the pattern has checked both
		goal, _ := strconv.ParseFloat(row[5], 64)
		all, rest = append(all, score{row[1], row[3], ratio, goal, row[4] == "≤"}), rest[len(row[0]):]
	}
	for _, one := range s {
		all.put(one)
	}
	return errors.Join(os.WriteFile(path, []byte(before+all.table()+rest), 0o644), os.WriteFile(strings.TrimSuffix(path, ".md")+".svg", []byte(all.chart()), 0o644))
}

// chart has a bar for each score's margin, on a logarithmic scale.
func (s scores) chart() string {
	const width, rowHeight, top, axis, perDoubling, longest = 860, 20, 36, 600, 80, 240
	height := top + rowHeight*len(s) + 10
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12"><rect width="100%%" height="100%%" fill="white"/>`+"\n", width, height)
	for doublings, label := range []string{"4× short", "2× short", "The goal", "2× better", "4× better"} {
		x := axis + (doublings-2)*perDoubling
		svg += fmt.Sprintf(`<text x="%d" y="20" text-anchor="middle">%s</text><path d="M%[1]d 28V%[3]d" stroke="#bbb"/>`+"\n", x, label, height)
	}
	for i, one := range s {
		y, length := top+i*rowHeight, min(max(math.Log2(one.margin())*perDoubling, -longest), longest)
		svg += fmt.Sprintf(`<text x="8" y="%d">%s</text><rect x="%.0f" y="%d" width="%.0f" height="14" fill="%s"/>`+"\n",
			y+11, html.EscapeString(one.work), axis+min(length, 0), y, max(math.Abs(length), 1), map[bool]string{true: "#2a7f62", false: "#c8442f"}[length >= 0])
	}
	return svg + "</svg>\n"
}
