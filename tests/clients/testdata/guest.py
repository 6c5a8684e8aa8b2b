"""Does what hosts do to the library: closes its descriptors, forks, ignores signals.

"guest.py PART" runs one part over node.yaml, and fails by an assertion or by hanging.
"""

import contextlib
import ctypes
import fcntl
import os
import resource
import signal
import sys
import threading
import time
import traceback

SUCCESS, TIMEOUT, GPU_IS_LOST, UNKNOWN = 0, 10, 15, 999
XID_EVENTS = ctypes.c_ulonglong(8)
OVERRIDES = os.environ["MOCK_NVML_OVERRIDES"]


class Event(ctypes.Structure):
    _fields_ = [("device", ctypes.c_void_p), ("type", ctypes.c_uint64), ("xid", ctypes.c_uint64), ("ids", ctypes.c_uint64)]


def load():
    global nvml
    nvml = ctypes.CDLL("libnvidia-ml.so.1")


def first_gpu():
    gpu = ctypes.c_void_p()
    assert nvml.nvmlInit_v2() == SUCCESS
    assert nvml.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(gpu)) == SUCCESS
    return gpu


def read(call, *args):
    """Returns a getter's status and value."""
    value = ctypes.c_uint()
    return call(*args, ctypes.byref(value)), value.value


def temperature(gpu):
    return read(nvml.nvmlDeviceGetTemperature, gpu, 0)


def count_processes(gpu):
    """Makes a call that leaves garbage."""
    count = ctypes.c_uint()
    nvml.nvmlDeviceGetComputeRunningProcesses_v3(gpu, ctypes.byref(count), None)
    return count.value


def set_limits(gpu, times):
    for milliwatts in range(300000, 300000 + times):
        assert nvml.nvmlDeviceSetPowerManagementLimit(gpu, milliwatts) == SUCCESS
        assert read(nvml.nvmlDeviceGetPowerManagementLimit, gpu) == (SUCCESS, milliwatts)


def listen(gpu):
    events = ctypes.c_void_p()
    assert nvml.nvmlEventSetCreate(ctypes.byref(events)) == SUCCESS
    assert nvml.nvmlDeviceRegisterEvents(gpu, XID_EVENTS, events) == SUCCESS
    return events


def wait(events, milliseconds):
    event = Event()
    return nvml.nvmlEventSetWait_v2(events, ctypes.byref(event), milliseconds), event.xid


def override(text):
    with open(OVERRIDES + ".new", "w") as file:
        file.write(text)
    os.rename(OVERRIDES + ".new", OVERRIDES)


def until(condition):
    while not condition():
        time.sleep(0.005)


def fork(work):
    pid = os.fork()
    if pid == 0:
        signal.alarm(120)
        try:
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return pid


def join(pid):
    assert os.waitpid(pid, 0)[1] == 0


def resident_mib():
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * resource.getpagesize() >> 20


def inherited():
    """The open-file limit and the ignored signals stay as the host had them."""

    def what_children_get():
        with open(OVERRIDES + ".out", "w+") as out:
            assert os.system(f"(ulimit -n; grep SigIgn /proc/self/status) >'{out.name}'") == 0
            return resource.getrlimit(resource.RLIMIT_NOFILE), out.read()

    resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    for ignored in signal.SIGPIPE, signal.SIGURG:
        signal.signal(ignored, signal.SIG_IGN)
    before = what_children_get()
    load()
    assert resource.getrlimit(resource.RLIMIT_NOFILE) == before[0]
    first_gpu()
    assert what_children_get() == before


def broken_stderr():
    """A message to a broken pipe does not end a host that ignores SIGPIPE."""
    load()
    override("devices: [")
    reader, writer = os.pipe()
    os.close(reader)
    os.dup2(writer, 2)
    first_gpu()


def descriptors():
    """The library holds no descriptor, so the host may close them all."""
    os.closerange(3, 4096)
    before = os.listdir("/proc/self/fd")
    load()
    gpu = first_gpu()
    events = listen(gpu)
    for _ in range(2):
        override("all: {dynamic_metrics: {temperature: {base_c: 50, variance_c: 20}}}\n")
        seen = set()
        until(lambda: seen.add(temperature(gpu)) or len(seen) > 3)
        assert wait(events, 20)[0] == TIMEOUT
        with open(OVERRIDES + ".lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            release = threading.Timer(0.05, fcntl.flock, (lock, fcntl.LOCK_UN))
            release.start()
            set_limits(gpu, 100)
            release.join()
        for _ in range(50000):
            count_processes(gpu)
        assert os.listdir("/proc/self/fd") == before
        os.closerange(3, 4096)


def garbage():
    """Memory stays bounded, though Go's collector never starts by itself."""
    load()
    gpu = first_gpu()
    before = resident_mib()
    set_limits(gpu, 500)
    assert resident_mib() - before < 32


def fork_overrides():
    """A child sees new overrides, and gets the Xid in a set that it inherited."""
    load()
    gpu = first_gpu()
    events = listen(gpu)

    def watch():
        until(lambda: temperature(gpu)[0] == GPU_IS_LOST)
        assert wait(events, 0) == (SUCCESS, 79)

    def only_wait():
        assert wait(events, 100000) == (SUCCESS, 79)

    children = fork(watch), fork(only_wait)
    time.sleep(0.05)
    override('devices: {"0": {failure: {mode: lost, xid: {code: 79}}}}\n')
    for pid in children:
        join(pid)


def fork_setters():
    """A child's setters work, and so do its own child's."""

    def work():
        gpu = first_gpu()
        set_limits(gpu, 300)
        join(fork(lambda: set_limits(gpu, 3)))

    load()
    join(fork(work))
    assert read(nvml.nvmlDeviceGetPowerManagementLimit, first_gpu()) == (SUCCESS, 300002)


def in_threads(count, work):
    threads = [threading.Thread(target=work) for _ in range(count)]
    for thread in threads:
        thread.start()
    return threads


def fork_threads():
    """A parent forks while its threads call and wait, and each child has many threads too."""
    load()
    gpu = first_gpu()
    done = threading.Event()

    def poll():
        while not done.is_set():
            first_gpu()
            count_processes(gpu)

    def work():
        counts = []
        for thread in in_threads(20, lambda: counts.append(count_processes(first_gpu()))):
            thread.join()
        assert counts == [2] * 20

    events = listen(gpu)
    threads = in_threads(10, poll) + in_threads(1, lambda: wait(events, 100000))
    try:
        for _ in range(10):
            join(fork(work))
    finally:
        done.set()
        nvml.nvmlEventSetFree(events)
    for thread in threads:
        thread.join()


def fork_after_threads():
    """Threads that called and ended at once do not spoil a later child, or its own child."""
    load()
    gpu = first_gpu()
    together = threading.Barrier(6)

    def call_and_end():
        temperature(gpu)
        together.wait()

    def work():
        set_limits(gpu, 1)
        join(fork(lambda: set_limits(gpu, 2)))

    for _ in range(3):
        for thread in in_threads(together.parties, call_and_end):
            thread.join()
        time.sleep(0.05)
        join(fork(work))


@contextlib.contextmanager
def setter_in_progress(gpu):
    """Holds the overrides' lock while another thread's setter waits for it."""
    with open(OVERRIDES + ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        descriptors_open = len(os.listdir("/proc/self/fd"))
        (setter,) = in_threads(1, lambda: set_limits(gpu, 1))
        until(lambda: len(os.listdir("/proc/self/fd")) > descriptors_open)
        yield
        assert setter.is_alive()
        fcntl.flock(lock, fcntl.LOCK_UN)
    setter.join()


def waiting_setter():
    """Getters go on while a setter waits for another writer."""
    load()
    gpu = first_gpu()
    with setter_in_progress(gpu):
        for _ in range(10):
            time.sleep(0.01)
            assert temperature(gpu) == (SUCCESS, 41)


def fork_during_call():
    """A child that was forked in the middle of a call is refused, says why, and keeps no lock."""
    load()
    gpu = first_gpu()

    reader, writer = os.pipe()

    def refused():
        assert temperature(gpu)[0] == UNKNOWN
        os.close(writer)
        os.read(reader, 1)

    with setter_in_progress(gpu):
        # However many threads come and go, the setter's call is not overlooked.
        for _ in range(1100):
            in_threads(1, lambda: temperature(gpu))[0].join()
        child = fork(refused)
    set_limits(gpu, 2)
    os.close(writer)
    join(child)


def fork_memory():
    """A child cannot free memory, so its setters stop at a limit and its getters go on."""

    def work():
        gpu = first_gpu()
        milliwatts = 300000
        while nvml.nvmlDeviceSetPowerManagementLimit(gpu, milliwatts) == SUCCESS:
            milliwatts += 1
        assert temperature(gpu) == (SUCCESS, 41)

    load()
    override("#" * 900000 + "\n")
    join(fork(work))


globals()[sys.argv[1]]()
