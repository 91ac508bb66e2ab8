"""The guest image, from kernel packages laid out as each Debian release has them."""

import lzma
import os
import re
import struct
import subprocess
import sys

import pytest

from support.paths import ROOT

ELF = b"\x7fELF" + bytes(range(256))
MODULES = {"dm-crypt": b"\0depends=dm-mod\0", "dm-mod": b"\0depends=\0"}


def kernel_package(folder, compressor, suffix):
    payload = subprocess.check_output(compressor, input=ELF) + struct.pack("<I", len(ELF))
    header = bytearray(1024)
    header[0x1F1] = 1
    struct.pack_into("<II", header, 0x248, 0, len(payload))
    files = {"DEBIAN/control": b"Package: kernel\nVersion: 1\nArchitecture: all\n",
             "boot/vmlinuz-6": header + payload,
             "usr/lib/modules/6/modules.builtin": b"kernel/crypto/ecb.ko\n"}
    for name, content in MODULES.items():
        files[f"usr/lib/modules/6/{name}{suffix}"] = \
            lzma.compress(content) if suffix.endswith(".xz") else content
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    subprocess.run(["dpkg-deb", "--nocheck", "--build", folder], check=True, capture_output=True)
    return folder.with_suffix(".deb")


@pytest.mark.parametrize("compressor, suffix", [(["lz4", "-l"], ".ko"), (["zstd"], ".ko.xz")],
                         ids=["debian-12", "debian-13"])
def test_a_kernel_and_its_modules_are_unpacked(tmp_path, compressor, suffix):
    package = kernel_package(tmp_path / "package", compressor, suffix)

    def tool(*args):
        return subprocess.run([sys.executable, ROOT / "sandbox/image/guest_image.py", *args],
                              cwd=tmp_path, capture_output=True, text=True,
                              env=os.environ | {"GUEST_KERNEL_DEB": str(package)})
    assert tool("kernel", "kernel").returncode == 0
    assert (tmp_path / "kernel/vmlinux").read_bytes() == ELF

    initrd = ["initrd", "initrd", "--kernel", "kernel", "--programs", "init=/bin/true", "--modules"]
    assert tool(*initrd, "ecb", "dm_crypt").returncode == 0
    packed = (tmp_path / "initrd").read_bytes()
    assert re.findall(rb"modules/([\w-]+)\.ko", packed) == [b"00-dm_mod", b"01-dm_crypt"]
    assert MODULES["dm-crypt"] in packed
    assert "lacks erofs" in tool(*initrd, "erofs").stderr
