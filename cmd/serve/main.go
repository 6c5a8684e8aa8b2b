// Command serve, installed as boardsmith-serve, serves the Boardsmith page or
// exports it as a static site.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/internal/site"
	"github.com/boardsmith-dev/boardsmith/internal/version"
)

const statusUsage = 2

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal then ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr, site.Find))
}

// finder returns the page's program.
type finder func(ctx context.Context, log io.Writer) (site.Program, error)

// run serves until ctx ends, and returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer, find finder) int {
	var addr, export, base string
	cmd := &cobra.Command{
		Use:           "boardsmith-serve",
		Short:         "Serve the Boardsmith page, or export it as a static site",
		Version:       version.String(),
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(*cobra.Command, []string) error {
			if base != "" && export == "" {
				return errors.New("--base goes with --export")
			}
			program, err := find(ctx, stderr)
			if err != nil {
				return err
			}
			pages, err := site.New(program, base)
			if err != nil {
				return err
			}
			if export == "" {
				return serve(ctx, addr, pages, stdout)
			}
			if err := pages.Export(export); err != nil {
				return err
			}
			fmt.Fprintln(stdout, "Exported the page to", export)
			return nil
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`; port 0 takes a free one")
	cmd.Flags().StringVar(&export, "export", "", "write a static site to `DIR` instead of serving")
	cmd.Flags().StringVar(&base, "base", "", "the `PATH` that the exported site will be served under, such as /sub/")
	cmd.MarkFlagsMutuallyExclusive("addr", "export")
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	if err := cmd.Execute(); err != nil {
		fmt.Fprintln(stderr, "boardsmith-serve:", err)
		return statusUsage
	}
	return 0
}

func serve(ctx context.Context, addr string, handler http.Handler, stdout io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr HOST:PORT", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	fmt.Fprintf(stdout, "Boardsmith is at http://%s/ (Ctrl+C stops it)\n", browsable(listener.Addr()))
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Browsers hold connections open that they have not used yet, which
	// Shutdown would wait for.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// browsable returns an address that a browser can open, which 0.0.0.0 is not.
func browsable(addr net.Addr) string {
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("localhost:%d", tcp.Port)
	}
	return addr.String()
}
