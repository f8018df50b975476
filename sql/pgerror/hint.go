package pgerror

// EditDistance is the Levenshtein distance in characters, by which a hint finds the name that was meant.
func EditDistance(a, b string) int {
	target := []rune(b)
	row := make([]int, len(target)+1)
	for j := range row {
		row[j] = j
	}
	for _, from := range a {
		diagonal := row[0]
		row[0]++
		for j, to := range target {
			if from != to {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(target)]
}
