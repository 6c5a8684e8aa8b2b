package stage

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
)

// FindLibrary returns the library that is named, or else the one that came with the program.
func FindLibrary(named, program string) (string, error) {
	if named != "" {
		library, err := elf.Open(named)
		if err != nil {
			return "", fmt.Errorf("--library has to name a %s, and %s cannot be read as one: %w", libraryName, named, err)
		}
		return named, library.Close()
	}
	// The first is where a checkout has it, and the second where an archive and a prefix do.
	bin := filepath.Dir(program)
	places := []string{bin, filepath.Join(bin, "..", "lib", "boardsmith")}
	for _, place := range places {
		path := filepath.Join(place, libraryName)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no %s in %s or %s; run 'make library' in a checkout or take it from an archive, and name it with --library FILE",
		libraryName, places[0], places[1])
}
