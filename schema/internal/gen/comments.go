package main

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// comments holds the format's doc comments: a struct's under its name, and a
// field's under "Struct.key". invopop's own reader cannot tell blank fields apart.
type comments map[string]string

func readComments(dir string) (comments, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "format_*.go"))
	if err != nil {
		return nil, err
	}
	docs := comments{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.TYPE {
				docs.add(general)
			}
		}
	}
	return docs, nil
}

func (c comments) add(decl *ast.GenDecl) {
	spec := decl.Specs[0].(*ast.TypeSpec)
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	for _, kind := range profile.Kinds() {
		if profile.Format(kind).GoType.Name() == spec.Name.Name {
			// "Profile describes …" reads as "This document describes …".
			c[spec.Name.Name] = "This document" + strings.TrimPrefix(oneLine(decl.Doc), spec.Name.Name)
		}
	}
	for _, field := range fields.Fields.List {
		tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
		name, _, _ := strings.Cut(tag.Get("json"), ",")
		name = cmp.Or(name, tag.Get(string(profile.Unread)), tag.Get(string(profile.Later)), tag.Get(string(profile.Retired)))
		if name != "" {
			c[spec.Name.Name+"."+name] = oneLine(field.Doc)
		}
	}
}

func oneLine(doc *ast.CommentGroup) string { return strings.Join(strings.Fields(doc.Text()), " ") }

// of returns the description of a block's key.
func (c comments) of(key *profile.Key) string { return c[key.Owner.Name()+"."+key.Name] }

// goSource returns the descriptions as a switch, which costs nothing at start-up.
func (c comments) goSource() []byte {
	out := bytes.NewBufferString("package schema\n\nfunc description(id string) string {\nswitch id {\n")
	for _, id := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(out, "case %q:\nreturn %q\n", id, c[id])
	}
	out.WriteString("}\nreturn \"\"\n}\n")
	return out.Bytes()
}
