"""Decision trees: one grower, whose options make it C4.5, ID3, a stump or a random tree."""
