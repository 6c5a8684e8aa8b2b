package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// legalName matches a file that has to travel with the code beside and below it.
	legalName   = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)s?([-_.][\w.-]*)?$`)
	licenceName = regexp.MustCompile(`(?i)licen[cs]e|copying`)
)

// component is a module, or Go itself, with the folders of its linked packages.
type component struct {
	root     string
	packages []string
}

// licences returns the terms of all that the programs link, and of the page's script.
func licences(programs []program) ([]byte, error) {
	components := map[string]component{}
	for _, p := range programs {
		if err := addLinked(components, p); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	section := func(title, text string) {
		rule := strings.Repeat("=", 80)
		fmt.Fprintf(&out, "\n%s\n%s\n%s\n\n%s\n", rule, title, rule, strings.Trim(text, "\r\n"))
	}
	out.WriteString("Boardsmith's programs, library and page contain the following work of others.\n")
	for _, title := range slices.Sorted(maps.Keys(components)) {
		text, err := components[title].terms()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", title, err)
		}
		section(title, text)
	}
	script, err := os.ReadFile("web/THIRD_PARTY_LICENSES")
	section("The page's JavaScript", string(script))
	return out.Bytes(), err
}

// addLinked adds what a program links, by name and version.
func addLinked(components map[string]component, p program) error {
	settings, err := p.goCommand("env", "-json", "GOROOT", "GOVERSION")
	if err != nil {
		return err
	}
	var toolchain struct{ GOROOT, GOVERSION string }
	if err := json.Unmarshal(settings, &toolchain); err != nil {
		return err
	}
	list, err := p.goCommand("list", "-deps", "-json=Dir,Module", p.pkg)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(list)); decoder.More(); {
		var pkg struct {
			Dir    string
			Module *struct {
				Path, Version, Dir string
				Main               bool
			}
		}
		if err := decoder.Decode(&pkg); err != nil {
			return err
		}
		title, root := "Go "+toolchain.GOVERSION, toolchain.GOROOT
		if m := pkg.Module; m != nil {
			if m.Main {
				continue
			}
			title, root = m.Path+" "+m.Version, m.Dir
		}
		components[title] = component{root, append(components[title].packages, pkg.Dir)}
	}
	return nil
}

// terms returns the component's legal files end to end, each text once.
func (c component) terms() (string, error) {
	var all strings.Builder
	seen, licensed := map[string]bool{}, false
	for _, dir := range c.folders() {
		entries, err := os.ReadDir(filepath.Join(c.root, dir))
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if entry.IsDir() || !legalName.MatchString(entry.Name()) || strings.HasSuffix(entry.Name(), ".go") {
				continue
			}
			name := filepath.Join(dir, entry.Name())
			text, err := os.ReadFile(filepath.Join(c.root, name))
			if err != nil {
				return "", err
			}
			licensed = licensed || licenceName.MatchString(entry.Name())
			if !seen[string(text)] {
				seen[string(text)] = true
				fmt.Fprintf(&all, "--- %s ---\n\n%s\n", filepath.ToSlash(name), text)
			}
		}
	}
	if !licensed {
		return "", fmt.Errorf("there is no licence in %s, so its code cannot be shipped", c.root)
	}
	return all.String(), nil
}

// folders returns the packages' folders and all above them, relative to the
// root. Code that a module copied from elsewhere keeps its licence beside it.
func (c component) folders() []string {
	dirs := map[string]bool{".": true}
	for _, pkg := range c.packages {
		dir, err := filepath.Rel(c.root, pkg)
		for ; err == nil && !dirs[dir]; dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}
