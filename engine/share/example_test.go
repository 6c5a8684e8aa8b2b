package share_test

import (
	"fmt"
	"log"

	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func ExampleLink() {
	t4, _ := profiles.Lookup("t4")
	link, err := share.Link("https://example.org/boardsmith/", share.Workspace{
		Name: "t4.yaml", Profile: share.Document{Text: t4.Profile}, Command: "nvidia-smi -L",
	})
	if err != nil {
		log.Fatal(err)
	}
	opened, err := share.Open(link)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(opened.Name, opened.Command, opened.Profile.Text == t4.Profile)
	// Output:
	// t4.yaml nvidia-smi -L true
}
