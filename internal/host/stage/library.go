package stage

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// FindLibrary returns the library that is named, or else the one that came with the program.
func FindLibrary(named, program string) (string, error) {
	if named != "" {
		if err := checkLibrary(named); err != nil {
			return "", fmt.Errorf("--library has to name a %s, and %s cannot be read as one: %w", libraryName, named, err)
		}
		return named, nil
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
	const advice = "run 'make library' in a checkout or take it from an archive, and name it with --library FILE"
	return "", fmt.Errorf("there is no %s in %s or %s; %s", libraryName, places[0], places[1], advice)
}

// checkLibrary returns an error unless a file is a shared library that defines NVML's first call.
func checkLibrary(path string) error {
	library, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer library.Close()
	const call = "nvmlInit_v2"
	symbols, _ := library.DynamicSymbols() // A file without any lacks this one too.
	if !slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == call && s.Section != elf.SHN_UNDEF }) {
		return fmt.Errorf("it does not define %s", call)
	}
	return nil
}
