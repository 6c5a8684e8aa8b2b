package share

import (
	_ "embed"
	"encoding/binary"
	"hash/adler32"
	"strings"
)

// dictionaryV1 is made by ./internal/dictionary. Links of version 1 cannot be
// read without it, so it never changes once released.
//
// Deflate looks back only 32 KiB, which is too little for every kind of board.
// The file therefore has sections, split by form feeds: the format's words, and
// then samples. A preset dictionary is the words and one sample, and zlib's
// header says which by its checksum.
//
//go:embed v1.dictionary
var dictionaryV1 string

func dictionarySections() (words string, samples []string) {
	words, rest, _ := strings.Cut(dictionaryV1, "\f")
	return words, strings.Split(rest, "\f")
}

// closestDictionary returns the dictionary whose sample shares most with payload.
func closestDictionary(payload string) []byte {
	lines := map[string]bool{}
	for line := range strings.Lines(payload) {
		lines[line] = true
	}
	words, samples := dictionarySections()
	best, most := samples[0], 0
	for _, sample := range samples {
		shared, seen := 0, map[string]bool{}
		for line := range strings.Lines(sample) {
			if lines[line] && !seen[line] {
				seen[line] = true
				shared += len(line)
			}
		}
		if shared > most {
			best, most = sample, shared
		}
	}
	return []byte(words + best)
}

// dictionaryWithChecksum returns the dictionary that a zlib header names, or nil.
func dictionaryWithChecksum(sum []byte) []byte {
	words, samples := dictionarySections()
	for _, sample := range samples {
		if dictionary := []byte(words + sample); adler32.Checksum(dictionary) == binary.BigEndian.Uint32(sum) {
			return dictionary
		}
	}
	return nil
}
