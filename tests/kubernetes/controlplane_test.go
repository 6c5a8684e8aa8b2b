//go:build linux

package kubernetes

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

const (
	// patience is far more than any step takes on a busy machine.
	patience     = 3 * time.Minute
	featureGates = "--feature-gates=DRAPartitionableDevices=true"
	// writers is how many objects are created at a time.
	writers = 8
)

// controlPlane is etcd, kube-apiserver and kube-scheduler on loopback. With no
// kubelet, pods are bound but never run.
type controlPlane struct {
	dir, url, token string
	client          *http.Client
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// freePorts returns distinct ports that nothing listens on.
func freePorts(tb testing.TB, count int) (ports []int) {
	tb.Helper()
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(tb, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func startControlPlane(tb testing.TB) *controlPlane {
	tb.Helper()
	ports := freePorts(tb, 3)
	etcd, peer := fmt.Sprint("http://127.0.0.1:", ports[0]), fmt.Sprint("http://127.0.0.1:", ports[1])
	c := &controlPlane{dir: tb.TempDir(), url: fmt.Sprint("https://127.0.0.1:", ports[2]), token: rand.Text()}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(tb, err)
	keyBytes, err := x509.MarshalECPrivateKey(key)
	must(tb, err)
	for name, text := range map[string]string{
		"key.pem":    string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyBytes})),
		"tokens.csv": c.token + ",tester,tester,system:masters\n",
		"kubeconfig": fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
  clusters: [{name: test, cluster: {server: %q, certificate-authority: certs/apiserver.crt}}],
  users: [{name: test, user: {token: %q}}], contexts: [{name: test, context: {cluster: test, user: test}}]}`, c.url, c.token),
	} {
		must(tb, os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600))
	}
	c.start(tb, "etcd", "--data-dir=etcd-data", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.start(tb, "kube-apiserver", featureGates, "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		fmt.Sprint("--secure-port=", ports[2]), "--cert-dir=certs", "--token-auth-file=tokens.csv", "--endpoint-reconciler-type=none",
		"--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem", "--service-account-issuer="+c.url,
		"--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition")
	await(tb, c.connect)
	c.start(tb, "kube-scheduler", featureGates, "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0")
	return c
}

// command prepares a tool to run in the control plane's folder, with nothing of the user's environment.
func (c *controlPlane) command(tb testing.TB, tool string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), testenv.KubernetesTool(tb, tool), args...)
	cmd.Dir, cmd.Env = c.dir, []string{"HOME=" + c.dir}
	// A test that times out must not leave a server behind.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// start runs a server until the test ends, and shows the end of its log if the test fails.
func (c *controlPlane) start(tb testing.TB, tool string, args ...string) {
	tb.Helper()
	var log strings.Builder
	cmd := c.command(tb, tool, args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	must(tb, cmd.Start())
	tb.Cleanup(func() {
		// The end of the test's context has killed it.
		_ = cmd.Wait()
		if text := log.String(); tb.Failed() {
			tb.Logf("%s ends with:\n%s", tool, text[max(len(text)-1000, 0):])
		}
	})
}

// connect succeeds once the API server is ready, under the certificate that it made for itself.
func (c *controlPlane) connect() error {
	certificate, err := os.ReadFile(filepath.Join(c.dir, "certs", "apiserver.crt"))
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: writers}
	c.client = &http.Client{Transport: transport, Timeout: patience}
	_, err = c.request(http.MethodGet, "/readyz", "")
	return err
}

// await waits until a check passes.
func await(tb testing.TB, check func() error) {
	tb.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			tb.Fatal(err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// request fails on a warning too, which is how the server reports a field that it drops or frowns on.
func (c *controlPlane) request(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/yaml")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if warning := response.Header.Get("Warning"); response.StatusCode >= 300 || warning != "" {
		return nil, fmt.Errorf("%s %s: %s %s %.600s", method, path, response.Status, warning, answer)
	}
	return answer, err
}

// collection returns the path of a kind's objects.
func collection(kind, namespace string) string {
	return map[string]string{
		"Namespace":     "/api/v1/namespaces",
		"Node":          "/api/v1/nodes",
		"Pod":           "/api/v1/namespaces/" + namespace + "/pods",
		"DeviceClass":   "/apis/resource.k8s.io/v1/deviceclasses",
		"ResourceSlice": "/apis/resource.k8s.io/v1/resourceslices",
		"ResourceClaim": "/apis/resource.k8s.io/v1/namespaces/" + namespace + "/resourceclaims",
	}[kind]
}

// create creates each object of a YAML stream under strict validation.
func (c *controlPlane) create(namespace, stream string) error {
	documents, failures := make(chan string), make([]error, writers)
	var done sync.WaitGroup
	for i := range writers {
		done.Go(func() {
			for document := range documents {
				_, rest, _ := strings.Cut(document, "\nkind: \"")
				kind, _, _ := strings.Cut(rest, `"`)
				_, err := c.request(http.MethodPost, collection(kind, namespace)+"?fieldValidation=Strict", document)
				// Every fleet brings the same classes.
				if err != nil && (kind != "DeviceClass" || !strings.Contains(err.Error(), "AlreadyExists")) {
					failures[i] = err
				}
			}
		})
	}
	for document := range strings.SplitSeq(stream, "---\n") {
		documents <- document
	}
	close(documents)
	done.Wait()
	return errors.Join(failures...)
}

// list returns a kind's objects, as far as T has their fields.
func list[T any](tb testing.TB, c *controlPlane, kind, namespace string) []T {
	tb.Helper()
	answer, err := c.request(http.MethodGet, collection(kind, namespace), "")
	must(tb, err)
	var all struct{ Items []T }
	must(tb, json.Unmarshal(answer, &all))
	return all.Items
}
