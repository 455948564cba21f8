"""The Ray Data example."""

import contextlib
import ipaddress
import sys
import time
from pathlib import Path

import psutil
from onnx import helper
from PIL import Image

from project import ROOT
from tiny_models import serialize, value


def addresses_served_by(process):
    addresses = set()
    with contextlib.suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            addresses |= {
                s.laddr.ip for s in each.net_connections() if s.status == psutil.CONN_LISTEN
            }
    return addresses


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_an_actor_pool_on_loopback_finds_each_photo_s_colour(empty_folder):
    node = helper.make_node("GlobalAveragePool", ["x"], ["y"])
    ports = [value("x", ["n", 3, 224, 224])], [value("y", ["n", 3, 1, 1])]
    Path("net.onnx").write_bytes(serialize([node], *ports))
    Path("photos").mkdir()
    for i in range(20):
        Image.new("RGB", (30 + i, 40), ["red", "lime", "blue"][i % 3]).save(f"photos/{i}.png")

    command = [sys.executable, ROOT / "examples/python/classify_with_ray.py", "net.onnx", "photos"]
    served = set()
    with Path("out.txt").open("w") as out, psutil.Popen(command, stdout=out) as process:
        deadline = time.monotonic() + 300
        while process.poll() is None and time.monotonic() < deadline:
            served |= addresses_served_by(process)
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        if process.poll() is None:
            process.kill()
    assert process.returncode == 0
    rows = [
        line.split("\t") for line in Path("out.txt").read_text().splitlines() if ".png\t" in line
    ]
    assert {int(Path(path).stem): int(found) for path, found in rows} == {
        i: i % 3 for i in range(20)
    }
    assert served
    assert all(map(is_loopback, served)), served
