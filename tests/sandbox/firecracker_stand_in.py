#!/usr/bin/python3
"""Stands in for Firecracker 1.16 where there is none, and refuses what the real one refuses:
unknown or missing fields, wrong types, files it cannot open, and requests out of order.

It runs no VM. In the guest's place it speaks just enough of the channel to describe its drives.
"""
import json
import os
import re
import socket
import struct
import sys
import threading

HELLO, READY, PARK, MESSAGE, OPEN, DATA, CREDIT, END = range(1, 9)
GUEST_PORT = 1024
MAX_BODY = 51200
VERSION = "1.16.1"
NESTING = {(0x1, "ecx", 5), (0x80000001, "ecx", 2)}

# method, path, when it is allowed, required fields, optional fields
API = [
    ("PUT", "/machine-config", "new", {"vcpu_count": range(1, 33), "mem_size_mib": int},
     {"smt": bool, "track_dirty_pages": bool, "huge_pages": ("None", "2M")}),
    ("PUT", "/cpu-config", "new", {}, {"cpuid_modifiers": list, "msr_modifiers": list}),
    ("PUT", "/boot-source", "new", {"kernel_image_path": str},
     {"boot_args": str, "initrd_path": str}),
    ("PUT", r"/drives/\w+", "new", {"drive_id": str, "is_root_device": bool, "path_on_host": str},
     {"is_read_only": bool, "cache_type": ("Unsafe", "Writeback"), "io_engine": ("Sync", "Async")}),
    ("PATCH", r"/drives/\w+", "started", {"drive_id": str}, {"path_on_host": str}),
    ("PUT", "/vsock", "new", {"guest_cid": range(3, 2**32), "uds_path": str}, {}),
    ("PUT", "/actions", "new", {"action_type": ("InstanceStart",)}, {}),
    ("PATCH", "/vm", "started", {"state": ("Paused", "Resumed")}, {}),
    ("PUT", "/snapshot/create", "started", {"snapshot_path": str, "mem_file_path": str},
     {"snapshot_type": ("Full", "Diff")}),
    ("PUT", "/snapshot/load", "new", {"snapshot_path": str, "mem_backend": dict},
     {"resume_vm": bool, "track_dirty_pages": bool}),
]


class Fault(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Fault(message)


def check_fields(body, required, optional):
    for name in required:
        require(name in body, f"missing field `{name}`")
    for name, value in body.items():
        kind = (required | optional).get(name)
        require(kind, f"unknown field `{name}`")
        exact = kind if isinstance(kind, type) else type(kind[0])
        require(type(value) is exact and (kind is exact or value in kind), f"invalid `{name}`")


def listen(path):
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    listener.listen()
    return listener


def text_of(path):
    with open(path, "rb") as file:
        return file.read(4096).split(b"\0")[0].decode()


class Machine:
    def __init__(self):
        self.phase, self.paused, self.note = "new", False, ""
        self.config = {"drives": {}}
        self.told_sizes, self.cleared = {}, set()

    def handle(self, method, path, body):
        routes = [route for route in API if route[0] == method and re.fullmatch(route[1], path)]
        require(routes, f"Invalid request method and/or path: {method} {path}")
        _, _, phase, required, optional = routes[0]
        check_fields(body, required, optional)
        require(phase == self.phase, "The requested operation is not supported in this state")
        if path.startswith("/drives/"):
            require(body["drive_id"] == path.split("/")[2], "the id does not match the path")
            require(method == "PUT" or body["drive_id"] in self.config["drives"], "no such drive")
            drive = self.config["drives"].setdefault(body["drive_id"], {})
            drive.update(body)
            self.told_sizes[body["drive_id"]] = self.open_drive(drive)
        else:
            getattr(self, re.sub(r"\W", "_", path[1:]))(body)

    def open_drive(self, drive):
        with open(drive["path_on_host"], "rb" if drive.get("is_read_only") else "r+b") as file:
            return file.seek(0, os.SEEK_END) // 512 * 512

    def machine_config(self, body):
        self.config["memory"] = body["mem_size_mib"] << 20

    def cpu_config(self, body):
        for leaf in body.get("cpuid_modifiers", []):
            check_fields(leaf, {"leaf": str, "subleaf": str, "flags": int, "modifiers": list}, {})
            for change in leaf["modifiers"]:
                check_fields(change, {"register": ("eax", "ebx", "ecx", "edx"), "bitmap": str}, {})
                require(re.fullmatch("0b[01x]{32}", change["bitmap"]), "invalid bitmap")
                self.cleared |= {(int(leaf["leaf"], 16), change["register"], bit)
                                 for bit in range(32) if change["bitmap"][-1 - bit] == "0"}

    def boot_source(self, body):
        with open(body["kernel_image_path"], "rb") as kernel, open(body["initrd_path"], "rb"):
            require(kernel.read(4) == b"\x7fELF", "the kernel is not an uncompressed ELF")
        require(len(body.get("boot_args", "")) < 2048, "the command line is too long")
        require("reboot=k" in body.get("boot_args", "reboot=k"), "the guest could not end the VMM")
        require(self.cleared == NESTING, "the guest is offered nested virtualisation")
        self.config["kernel"] = True

    def vsock(self, body):
        self.config["vsock"] = body["uds_path"]

    def actions(self, _):
        require("kernel" in self.config, "Cannot start microvm without kernel configuration")
        self.phase = "started"
        threading.Thread(target=self.serve_vsock, args=[listen(self.config["vsock"])]).start()

    def vm(self, body):
        self.paused = body["state"] == "Paused"

    def snapshot_create(self, body):
        require(self.paused, "the microVM is not paused")
        with open(body["snapshot_path"], "w") as state:
            json.dump([self.config, self.told_sizes], state)
        with open(body["mem_file_path"], "wb") as memory:
            memory.write(self.note.encode())
            memory.truncate(self.config["memory"])

    def snapshot_load(self, body):
        require(self.config == {"drives": {}}, "Loading is not allowed after configuring")
        check_fields(body["mem_backend"], {"backend_type": ("File",), "backend_path": str}, {})
        with open(body["snapshot_path"]) as state:
            self.config, self.told_sizes = json.load(state)
        memory = body["mem_backend"]["backend_path"]
        require(os.path.getsize(memory) >= self.config["memory"], "the memory file is too short")
        for drive in self.config["drives"].values():
            self.open_drive(drive)
        self.note, self.paused = text_of(memory), not body.get("resume_vm")
        self.actions(body)

    def serve_vsock(self, listener):
        refused_once = False
        while True:
            with listener.accept()[0] as connection, connection.makefile("rwb") as stream:
                # The first connection finds no listener, as while a guest boots.
                if stream.readline() == b"CONNECT %d\n" % GUEST_PORT and refused_once \
                        and not self.paused:
                    stream.write(b"OK 1073741824\n")
                    self.act_as_guest(stream)
                refused_once = True

    def act_as_guest(self, stream):
        def send(kind, number=0, payload=b""):
            stream.write(struct.pack("<III", kind, number, len(payload)) + payload)

        streams, job = {}, b""
        while stream.flush() or (header := stream.read(12)):
            kind, number, length = struct.unpack("<III", header)
            payload = stream.read(length)
            if kind == HELLO:
                sizes = struct.unpack("<4Q", payload[-32:])
                assert not any(sizes) or list(sizes) == list(self.told_sizes.values())
                send(READY, 0, payload[:8] + os.urandom(16))
            elif kind == PARK:
                return send(PARK)
            elif kind == OPEN:
                streams[json.loads(payload)["kind"]] = number
            elif kind == DATA:
                job += payload
            elif kind == END and number == streams["input"]:
                seen = {name: text_of(self.config["drives"][name]["path_on_host"])
                        for name in ("pack", "delta")} | {"cache": self.note}
                self.note, job = json.loads(job).get("note", self.note), b""
                for name, text in (("report", json.dumps(seen)), ("log", "described")):
                    send(DATA, streams[name], text.encode() + b"\n")
                    send(END, streams[name])
                send(MESSAGE, 0, b'{"type": "exit", "status": 0}')


def serve_api(stream, machine):
    while line := stream.readline().decode():
        method, path, version = line.split()
        headers = dict(header.decode().rstrip().split(": ", 1)
                       for header in iter(stream.readline, b"\r\n"))
        body = stream.read(int(headers.get("Content-Length", 0)))
        if (method, path, body) == ("GET", "/version", b""):
            text = json.dumps({"firecracker_version": VERSION}).encode()
            stream.write(b"HTTP/1.1 200 \r\nContent-Length: %d\r\n\r\n%s" % (len(text), text))
            stream.flush()
            continue
        try:
            require(version == "HTTP/1.1" and 0 < len(body) <= MAX_BODY, "malformed request")
            machine.handle(method, path, json.loads(body))
            stream.write(b"HTTP/1.1 204 \r\nServer: Firecracker API\r\n\r\n")
        except (Fault, OSError, ValueError) as fault:
            text = json.dumps({"fault_message": str(fault)}).encode()
            stream.write(b"HTTP/1.1 400 \r\nContent-Length: %d\r\n\r\n%s" % (len(text), text))
        stream.flush()


if __name__ == "__main__":
    if sys.argv[1:-1] != ["--level", "Warn", "--api-sock"]:
        sys.exit(153)
    api, machine = listen(sys.argv[-1]), Machine()
    while True:
        with api.accept()[0] as connection, connection.makefile("rwb") as stream:
            serve_api(stream, machine)
