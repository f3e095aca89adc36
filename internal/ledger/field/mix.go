package field

// Mix folds a word into a running value. For any one word it is a bijection, so two running values
// that differ stay different while they are given the same words.
func Mix(running, word uint64) uint64 {
	x := (running ^ word) + 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}
