"""`make test-kvm`: the sandbox's tests and a whole review on KVM.

Where this host has no working KVM, they run inside an emulated machine that has: QEMU can emulate
AMD's virtualisation extensions, and Linux's own KVM runs on them.
"""
import argparse
import json
import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE.parents[1] / "sandbox/image")]
import guest_image  # noqa: E402
from support.repo import Repo  # noqa: E402

DEADLINE_SECONDS = 3000
QEMU = "/usr/bin/qemu-system-x86_64"
QEMU_FILES = ["/usr/share/qemu/" + name for name in
              ("bios-microvm.bin", "pvh.bin", "kvmvapic.bin", "linuxboot_dma.bin")]
MODULES = ["virtio_ring", "virtio", "virtio_pci", "virtio_blk", "kvm_amd"]
FIRST_INIT = b"""#!/busybox sh
for module in /*.ko; do /busybox insmod $module; done
/busybox mount -t devtmpfs dev /dev
/busybox mount -t ext4 -o nobarrier /dev/vda /root
exec /busybox switch_root /root /kvm_machine.sh "$@"
"""


def host_has_kvm():
    flags = Path("/proc/cpuinfo").read_text()
    return re.search(r"\b(vmx|svm)\b", flags) and os.access("/dev/kvm", os.R_OK | os.W_OK)


def make_repository(path):
    Repo(path).change({"README.md": "A shop.\n"}, {"app.py": """
        import os
        import sqlite3

        from flask import request


        def find():
            db = sqlite3.connect("shop")
            return db.execute("select * from items where id = " + request.args["id"])
        """})


def install(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(Path(source).resolve(), target)
    except FileExistsError:
        pass
    except OSError:
        shutil.copy(source, target)


def fill_root(root, build, firecracker):
    programs = [build / "bulkhead", build / "bulkhead-jail", *build.glob("kvm/test_*")]
    images = [*build.glob("guest/*"), *build.glob("test-guests/*/*")]
    for file in programs + [image for image in images if image.parent.name != "templates"]:
        install(file, root / "build" / file.relative_to(build))
    (root / "build/kvm/guest").symlink_to("../guest")
    for folder in ("dev", "proc", "sys", "tmp", "run", "etc", "usr/local/bin", "usr/lib",
                   "usr/lib64", "usr/bin"):
        (root / folder).mkdir(parents=True)
    for link in ("bin", "lib", "lib64"):
        (root / link).symlink_to(f"usr/{link}")

    binaries = [Path(firecracker), Path(firecracker).with_name("jailer")] if firecracker else []
    for binary, name in zip(filter(Path.exists, binaries), ("firecracker", "jailer")):
        install(binary, root / "usr/local/bin" / name)
    linked = subprocess.run(["ldd", QEMU, *programs], capture_output=True, text=True).stdout
    for file in {QEMU, "/etc/ld.so.cache", *QEMU_FILES, *re.findall(r"(/\S+) \(0x", linked)}:
        install(file, root / file.lstrip("/"))
    install("/bin/busybox", root / "usr/bin/busybox")
    for applet in subprocess.check_output(["/bin/busybox", "--list"], text=True).split():
        if applet != "busybox":
            (root / "usr/bin" / applet).symlink_to("busybox")
    for script in ("kvm_machine.sh", "kvm_suite.sh"):
        install(HERE / script, root / script)
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nservice:x:500:500::/tmp:/bin/sh\n"
                                     "stranger:x:501:501::/tmp:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nservice:x:500:\n")
    make_repository(root / "repository")


def write_initrd(path, kernel):
    with path.open("wb") as archive:
        for folder in ("dev", "root"):
            guest_image.add_entry(archive, folder, stat.S_IFDIR | 0o755)
        files = {"init": FIRST_INIT, "busybox": Path("/bin/busybox").read_bytes()}
        for number, name in enumerate(guest_image.in_load_order(kernel / "modules", MODULES)):
            files[f"{number:02}.ko"] = (kernel / "modules" / f"{name}.ko").read_bytes()
        for name, content in files.items():
            guest_image.add_entry(archive, name, stat.S_IFREG | 0o755, content)
        guest_image.add_entry(archive, "TRAILER!!!", 0)


def emulated_machine(work, options):
    fill_root(work / "root", options.build, options.firecracker)
    subprocess.run(["/sbin/mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", work / "root",
                    work / "disk", "4G"], check=True, stdout=subprocess.DEVNULL)
    write_initrd(work / "initrd", options.kernel)
    # Under load the emulated machine has been seen to lose a one-shot timer interrupt, and then to
    # sleep for good. A periodic tick comes again.
    arguments = ("console=ttyS0 loglevel=3 panic=-1 no_timer_check tsc=reliable mitigations=off "
                 f"nohz=off highres=off cryptomgr.notests SUITES={','.join(options.suites)} -- "
                 + " ".join(options.tests))
    return [QEMU, "-machine", "q35", "-accel", "tcg", "-cpu", "EPYC,+svm,+npt,check=off",
            "-m", "3072",
            "-nodefaults", "-display", "none", "-no-reboot", "-serial", "stdio",
            "-drive", f"file={work / 'disk'},format=raw,if=virtio,cache=unsafe",
            "-kernel", options.kernel / "vmlinux", "-initrd", work / "initrd", "-append", arguments]


def run(command, **environment):
    """Shows the output as it comes, all but the reports, and returns its lines."""
    lines = []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          errors="replace", env=os.environ | environment) as process:
        watchdog = threading.Timer(DEADLINE_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()
        for line in process.stdout:
            lines.append(line.strip())
            if not line.startswith("REPORT "):
                print(lines[-1], flush=True)
    assert process.returncode == 0, f"{command[0]} exited with {process.returncode}"
    return lines


def check_reports(lines, backends):
    reports = [line.split(" ", 2)[1:] for line in lines if line.startswith("REPORT ")]
    assert {backend for backend, _ in reports} == set(backends)
    for backend, text in reports:
        report = json.loads(text)
        assert report["status"] == "findings", report
        assert {"security/sql-injection", "bloat/unused-import"} <= {
            finding["rule"] for finding in report["findings"]}
        sandboxes = [agent["sandbox"] for agent in report["agents"]]
        assert {(each["backend"], each["accel"]) for each in sandboxes} == {(backend, "kvm")}
        assert len({each["nonce"] for each in sandboxes}) == len(sandboxes) == 4
        print(f"A whole review ran on {backend} and KVM.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--kernel", type=Path, required=True)
    parser.add_argument("--firecracker", help="its jailer is taken from the same folder")
    parser.add_argument("--suites", type=lambda text: text.split(","),
                        help="some of qemu, firecracker and jailer; by default all that can run")
    parser.add_argument("--emulate", action="store_true", help="even if this host has KVM")
    parser.add_argument("tests", nargs="*")
    options = parser.parse_args()
    if not options.suites:
        options.suites = ["qemu"]
        if options.firecracker:
            has_jailer = Path(options.firecracker).with_name("jailer").exists()
            options.suites += ["firecracker", "jailer"] if has_jailer else ["firecracker"]
    backends = sorted({"qemu" if suite == "qemu" else "firecracker" for suite in options.suites})
    with tempfile.TemporaryDirectory(dir=options.build) as temporary:
        work = Path(temporary).resolve()
        if host_has_kvm() and not options.emulate:
            make_repository(work / "repository")
            program = {"TEST_FIRECRACKER": os.path.abspath(options.firecracker)} \
                if options.firecracker else {}
            lines = [line for backend in backends for line in run(
                [HERE / "kvm_suite.sh", options.build, work / "repository", backend,
                 *options.tests, "sandbox_confinement"], **program)]
        else:
            print("Running inside an emulated machine that has KVM.", flush=True)
            lines = run(emulated_machine(work, options))
            assert "ALL SUITES PASSED" in lines, "a suite failed"
    check_reports(lines, backends)
    if not options.firecracker:
        print("NOT TESTED: a real Firecracker; run `make test-kvm FIRECRACKER=path`.")


if __name__ == "__main__":
    main()
