"""The licence notices of all that is linked into the binary for one target."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)", re.IGNORECASE)
LGPL = Path("/usr/share/common-licenses/LGPL-2.1")

RUST = "The Rust standard library (https://github.com/rust-lang/rust) is under MIT OR Apache-2.0, which both follow."
GLIBC = """\
This binary is statically linked with the GNU C Library, copyright the Free Software Foundation, Inc., under the GNU
Lesser General Public License 2.1 or later, which follows. Its source is at https://sourceware.org/glibc/. You may link
Gateward with a changed version of that library: its whole source is in its repository, and `cargo build --release`
links it with the C library of your machine. It also holds parts of libgcc, under the GCC Runtime Library Exception."""


def metadata(*options: str) -> Any:
    command = ["cargo", "metadata", "--format-version=1", *options]
    return json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)


def linked_packages(target: str) -> list[Any]:
    """The crates from elsewhere that the binary depends on, without those of tests and build scripts."""
    graph = metadata("--filter-platform", target)
    nodes = {node["id"]: node for node in graph["resolve"]["nodes"]}
    reached, waiting = set(), [graph["resolve"]["root"]]
    while waiting:
        for dependency in nodes[waiting.pop()]["deps"]:
            is_linked = any(kind["kind"] is None for kind in dependency["dep_kinds"])
            if is_linked and dependency["pkg"] not in reached:
                reached.add(dependency["pkg"])
                waiting.append(dependency["pkg"])
    return [package for package in graph["packages"] if package["id"] in reached and package["source"]]


def notices(target: str) -> str:
    crates, holders = [], defaultdict(list)
    for package in linked_packages(target):
        name = f"{package['name']} {package['version']}"
        origin = ", ".join(filter(None, [package["repository"], *package["authors"]]))
        crates.append(f"{name}: {package['license'] or 'see its text'} ({origin})")
        for file in sorted(Path(package["manifest_path"]).parent.iterdir()):
            if LICENCE_FILE.match(file.name) and file.is_file():
                holders[file.read_text(encoding="utf-8", errors="replace").strip()].append(name)

    parts = ["Gateward's binary holds code from these crates.\n\n" + "\n".join(crates), RUST]
    if target.endswith("-linux-gnu"):
        parts.append(f"{GLIBC}\n\n{LGPL.read_text(encoding='utf-8')}")
    parts += [f"For {', '.join(names)}:\n\n{text}" for text, names in holders.items()]
    return f"\n\n{'=' * 80}\n\n".join(parts) + "\n"
