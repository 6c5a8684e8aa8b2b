package capture_test

import (
	"fmt"
	"log"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// query is the output of nvidia-smi -q -x, less most of its readings.
const query = `<nvidia_smi_log>
  <driver_version>550.163.01</driver_version>
  <attached_gpus>1</attached_gpus>
  <gpu id="00000000:3B:00.0">
    <product_name>Tesla T4</product_name>
    <fb_memory_usage><total>15360 MiB</total><free>15360 MiB</free></fb_memory_usage>
  </gpu>
</nvidia_smi_log>
`

func ExampleCapture_Import() {
	captured, err := capture.Read(profile.Source{Name: "query.xml", Data: []byte(query)})
	if err != nil {
		log.Fatal(err)
	}
	result, err := captured.Import(capture.Options{KnownTable: profiles.TableFor})
	if err != nil {
		log.Fatal(err)
	}
	gpu := profile.Load(profile.Source{Name: "t4.yaml", Data: []byte(result.Profile)}, profile.Source{}).Profile.GPUs()[0]
	fmt.Println(gpu.Name, gpu.Memory.TotalBytes>>20, "MiB")
	// Output:
	// Tesla T4 15360 MiB
}
