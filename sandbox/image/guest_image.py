#!/usr/bin/python3
"""Makes the guest's kernel and initramfs from Debian's cloud kernel, without installing it."""
import argparse
import lzma
import os
import re
import shutil
import stat
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO

METAPACKAGE = "linux-image-cloud-amd64"
BY_HAND = "Set GUEST_KERNEL_DEB to Debian's linux-image-VERSION-cloud-amd64 package."
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
ARCHIVES = ["http://deb.debian.org/debian bookworm",
            "http://deb.debian.org/debian-security bookworm-security"]
AS_CALLER = "-oAPT::Sandbox::User=root"
# By a kernel's first bytes: Debian 12 uses the first, Debian 13 the second.
DECOMPRESSORS = {b"\x02\x21\x4c\x18": "lz4", b"\x28\xb5\x2f\xfd": "zstd"}


def newest_package(apt_options: list[str]) -> str | None:
    depends = subprocess.run(["apt-cache", *apt_options, "depends", METAPACKAGE], text=True,
                             capture_output=True, env={**os.environ, "LC_ALL": "C"})
    found = re.search(r"Depends: (linux-image-\S+)", depends.stdout)
    return found[1] if found else None


def use_debians_archive(folder: Path) -> list[str]:
    """Options for an apt that reads only Debian's archive, and leaves the system's lists alone."""
    if not KEYRING.exists():
        sys.exit("To fetch the guests' kernel, run: sudo apt-get install debian-archive-keyring")
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text("".join(
        f"deb [signed-by={KEYRING}] {archive} main\n" for archive in ARCHIVES))
    options = [f"-oDir::Etc::SourceList={folder}/sources.list", "-oDir::Etc::SourceParts=-",
               f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}", AS_CALLER]
    subprocess.run(["apt-get", *options, "-qq", "update"])
    return options


def download_package(folder: Path) -> Path:
    if not shutil.which("apt-get"):
        sys.exit(f"There is no apt. {BY_HAND}")
    options = [AS_CALLER]
    if not newest_package(options):
        options = use_debians_archive(folder.resolve())
    package = newest_package(options)
    if not package:
        sys.exit(f"Debian's archive gave no {METAPACKAGE}. {BY_HAND}")
    print(f"Downloading {package} for the guests; it is not installed.")
    subprocess.run(["apt-get", *options, "-qq", "download", package], cwd=folder, check=True)
    return next(folder.glob("*.deb"))


def fetch_kernel(destination: Path) -> None:
    """Leaves `vmlinux` and `modules/` in `destination`, which appears whole or not at all."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as temporary:
        work = Path(temporary)
        package = os.environ.get("GUEST_KERNEL_DEB") or download_package(work)
        subprocess.run(["dpkg-deb", "-x", package, work / "root"], check=True)
        compressed = next(work.glob("root/boot/vmlinuz-*"), None)
        if not compressed:
            sys.exit(f"{package} holds no kernel")
        result = work / "result"
        (result / "modules").mkdir(parents=True)
        (result / "vmlinux").write_bytes(unpack_elf(compressed.read_bytes()))
        (result / "vmlinux").chmod(0o644)
        for module in [*work.glob("root/**/*.ko"), *work.glob("root/**/*.ko.xz"),
                       *work.glob("root/**/modules.builtin")]:
            module.rename(result / "modules" / module.name.replace("-", "_"))
        (result / "package").write_text(compressed.name.replace("vmlinuz", "linux-image") + "\n")
        if not (destination / "vmlinux").exists():
            shutil.rmtree(destination, ignore_errors=True)
            result.rename(destination)


def unpack_elf(bzimage: bytes) -> bytes:
    """The payload is an ELF with a PVH entry, which both VMMs start without a boot loader."""
    offset, length = struct.unpack_from("<II", bzimage, 0x248)
    start = (bzimage[0x1F1] + 1) * 512 + offset
    payload = bzimage[start:start + length - 4]
    program = DECOMPRESSORS.get(payload[:4])
    if not program:
        sys.exit("the kernel is compressed with neither lz4 nor zstd")
    return subprocess.run([program, "-dc"], input=payload, stdout=subprocess.PIPE,
                          check=True).stdout


def read_module(folder: Path, name: str) -> bytes | None:
    """None if the kernel has it built in."""
    plain, packed = folder / f"{name}.ko", folder / f"{name}.ko.xz"
    if plain.exists():
        return plain.read_bytes()
    if packed.exists():
        return lzma.decompress(packed.read_bytes())
    if f"/{name}.ko" not in (folder / "modules.builtin").read_text().replace("-", "_"):
        sys.exit(f"the kernel lacks {name}, which guests need")
    return None


def in_load_order(folder: Path, names: list[str]) -> dict[str, bytes]:
    ordered: dict[str, bytes] = {}

    def visit(name: str) -> None:
        if name in ordered or not (content := read_module(folder, name)):
            return
        depends = re.search(rb"\0depends=([\w,-]*)\0", content)
        for other in filter(None, depends[1].decode().split(",") if depends else []):
            visit(other.replace("-", "_"))
        ordered[name] = content

    for name in names:
        visit(name)
    return ordered


def add_entry(archive: BinaryIO, name: str, mode: int, content: bytes = b"") -> None:
    """One member of a cpio archive in the `newc` format, owned by root and undated."""
    fields = [0, mode, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name) + 1, 0]
    header = b"070701" + b"".join(b"%08x" % field for field in fields) + name.encode() + b"\0"
    for part in (header, content):
        archive.write(part + bytes(-len(part) % 4))


def write_initrd(output: Path, kernel: Path, modules: list[str], programs: list[str]) -> None:
    loadable = in_load_order(kernel / "modules", modules)
    partial = output.with_suffix(".partial")
    with partial.open("wb") as archive:
        # The kernel's root would otherwise be writable by all, like any tmpfs.
        for folder in (".", "dev", "proc", "sys", "modules"):
            add_entry(archive, folder, stat.S_IFDIR | 0o755)
        for number, (name, content) in enumerate(loadable.items()):
            add_entry(archive, f"modules/{number:02}-{name}.ko", stat.S_IFREG | 0o600, content)
        for name, path in (program.split("=", 1) for program in programs):
            with tempfile.NamedTemporaryFile() as stripped:
                subprocess.run(["strip", "-o", stripped.name, path], check=True)
                add_entry(archive, name, stat.S_IFREG | 0o755, Path(stripped.name).read_bytes())
        add_entry(archive, "TRAILER!!!", 0)
    partial.chmod(0o644)
    partial.replace(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("kernel").add_argument("destination", type=Path)
    initrd = commands.add_parser("initrd")
    initrd.add_argument("output", type=Path)
    initrd.add_argument("--kernel", type=Path, required=True)
    initrd.add_argument("--modules", nargs="+", required=True)
    initrd.add_argument("--programs", nargs="+", required=True, metavar="NAME=PATH")
    arguments = parser.parse_args()
    if arguments.command == "kernel":
        fetch_kernel(arguments.destination)
    else:
        write_initrd(arguments.output, arguments.kernel, arguments.modules, arguments.programs)


if __name__ == "__main__":
    main()
