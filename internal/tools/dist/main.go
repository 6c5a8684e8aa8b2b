// Command dist builds the release archives, for `make dist`. It runs from the
// top of the repository, once the page is in place for the server to embed.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

const sumsName = "SHA256SUMS"

// files holds contents by slash-separated name.
type files map[string][]byte

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

// sums returns what sha256sum would print for the files.
func (f files) sums() []byte {
	var list bytes.Buffer
	for _, name := range f.names() {
		fmt.Fprintf(&list, "%x  %s\n", sha256.Sum256(f[name]), name)
	}
	return list.Bytes()
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	version := flag.String("version", "devel", "the version that the programs report")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := run(*version, *out, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

// A version becomes part of a file name and of a linker flag.
var versionPattern = regexp.MustCompile(`^\w[\w.+~-]*$`)

func run(version, out string, names []string) error {
	if !versionPattern.MatchString(version) {
		return fmt.Errorf("the version %q may have only letters, digits and . + ~ - _", version)
	}
	platforms, err := parsePlatforms(names)
	if err != nil {
		return err
	}
	archives := files{}
	for _, p := range platforms {
		log.Printf("building %s for %s/%s", version, p.os, p.arch)
		content, err := gather(p, version)
		if err != nil {
			return err
		}
		top := fmt.Sprintf("boardsmith-%s-%s-%s", version, p.os, p.arch)
		name, pack := top+".tar.gz", packTar
		if p.os == "windows" {
			name, pack = top+".zip", packZip
		}
		if archives[name], err = pack(top, content); err != nil {
			return err
		}
	}
	archives[sumsName] = archives.sums()
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, name := range archives.names() {
		path := filepath.Join(out, name)
		if err := os.WriteFile(path, archives[name], 0o644); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// gather returns all that goes in a platform's archive.
func gather(p platform, version string) (content files, err error) {
	content = files{}
	programs := p.programs()
	for _, program := range programs {
		if content[program.name], err = program.build(version); err != nil {
			return nil, err
		}
	}
	if content["THIRD_PARTY_LICENSES"], err = licences(append(programs, page())); err != nil {
		return nil, err
	}
	for _, pattern := range []string{"LICENSE", "NOTICE", "README.md", "docs/*.md", "docs/*.png", "schema/*.schema.json"} {
		paths, _ := filepath.Glob(pattern) // Only a malformed pattern fails.
		if len(paths) == 0 {
			return nil, fmt.Errorf("there is no %s here; run this from the top of the repository", pattern)
		}
		for _, path := range paths {
			if content[filepath.ToSlash(path)], err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
	}
	content[sumsName] = content.sums()
	return content, nil
}
