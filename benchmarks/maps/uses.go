// Prints "user<TAB>declarer" for each pair of files in which go/types binds a name in the first to a
// declaration in the second. Each file is also paired with itself. Run it in a module's folder.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

type listed struct {
	Dir, ImportPath, Export string
	GoFiles                 []string
	DepOnly                 bool
}

type finder func(path string) (*types.Package, error)

func (find finder) Import(path string) (*types.Package, error) { return find(path) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	listing := must(exec.Command("go", "list", "-json", "-deps", "-export", "./...").Output())
	places, exports, own := token.NewFileSet(), map[string]string{}, map[string]*types.Package{}
	compiled := importer.ForCompiler(places, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	config := types.Config{Importer: finder(func(path string) (*types.Package, error) {
		if found := own[path]; found != nil {
			return found, nil
		}
		return compiled.Import(path)
	})}
	// `go list -deps` gives each package after those that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var each listed
		must(0, decoder.Decode(&each))
		if exports[each.ImportPath] = each.Export; each.DepOnly {
			continue
		}
		var files []*ast.File
		for _, name := range each.GoFiles {
			path := filepath.Join(each.Dir, name)
			files = append(files, must(parser.ParseFile(places, path, nil, 0)))
			fmt.Printf("%s\t%s\n", path, path)
		}
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		own[each.ImportPath] = must(config.Check(each.ImportPath, places, files, &info))
		for name, declared := range info.Uses {
			user, declarer := places.Position(name.Pos()), places.Position(declared.Pos())
			fmt.Printf("%s\t%s\n", user.Filename, declarer.Filename)
		}
	}
}
