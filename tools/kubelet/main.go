// Command kubelet stands in for the kubelet's side of the device plugin API. It
// is a module of its own, so that Boardsmith does not depend on gRPC or Kubernetes.
//
//	kubelet DIR PLUGIN [ARGUMENT...]
//
// It listens on DIR/kubelet.sock, starts the plugin, and ends when that does.
// Each list of devices that the plugin sends is printed as a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

// update is one list of a resource's devices.
type update struct {
	Resource string
	Devices  []device
}

type device struct {
	ID, Health string
	NUMANodes  []int64
}

type kubelet struct {
	api.UnimplementedRegistrationServer
	dir string
	out *log.Logger
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("kubelet: ")
	if len(os.Args) < 3 {
		log.Fatal("usage: kubelet DIR PLUGIN [ARGUMENT...]")
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(dir string, args []string) error {
	listener, err := net.Listen("unix", filepath.Join(dir, "kubelet.sock"))
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	defer server.Stop()
	api.RegisterRegistrationServer(server, &kubelet{dir: dir, out: log.New(os.Stdout, "", 0)})
	go func() {
		if err := server.Serve(listener); err != nil {
			log.Print(err)
		}
	}()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	plugin := exec.CommandContext(ctx, args[0], args[1:]...)
	plugin.Stdout, plugin.Stderr = os.Stderr, os.Stderr
	plugin.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := plugin.Run(); !errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	return nil
}

// Register starts to watch a resource.
func (k *kubelet) Register(_ context.Context, request *api.RegisterRequest) (*api.Empty, error) {
	go func() { log.Printf("%s: %v", request.ResourceName, k.watch(request)) }()
	return &api.Empty{}, nil
}

func (k *kubelet) watch(request *api.RegisterRequest) error {
	conn, err := grpc.NewClient("unix:"+filepath.Join(k.dir, request.Endpoint), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := api.NewDevicePluginClient(conn).ListAndWatch(context.Background(), &api.Empty{})
	if err != nil {
		return err
	}
	for {
		list, err := stream.Recv()
		if err != nil {
			return err
		}
		u := update{Resource: request.ResourceName}
		for _, d := range list.Devices {
			listed := device{ID: d.ID, Health: d.Health}
			for _, node := range d.GetTopology().GetNodes() {
				listed.NUMANodes = append(listed.NUMANodes, node.ID)
			}
			u.Devices = append(u.Devices, listed)
		}
		line, err := json.Marshal(u)
		if err != nil {
			return err
		}
		k.out.Print(string(line))
	}
}
