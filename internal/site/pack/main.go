// Command pack builds the page's WebAssembly program and leaves it where the
// server embeds it. Run it from the top of the repository.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/boardsmith-dev/boardsmith/internal/site"
)

func main() {
	log.SetFlags(0)
	best := flag.Bool("best", false, "compress as far as Brotli goes, which takes about a minute")
	flag.Parse()
	quality := site.Quick
	if *best {
		quality = site.Best
	}
	program, err := site.Compile(context.Background(), ".")
	if err != nil {
		log.Fatal(err)
	}
	if *best {
		log.Print("Compressing the page, which takes a minute if it has changed. Add PACK= to the make command for a larger page at once.")
	}
	if err := program.Save("internal/site/built", quality); err != nil {
		log.Fatal(err)
	}
}
