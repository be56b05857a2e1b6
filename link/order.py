"""Turns traces of the hook's calls into link/order.txt. `link/record` runs it.

Usage: order.py MAP TRACES. MAP is lld's map of the binary. TRACES has a folder for each kind of call, named in the
order of importance, and in it a file for each call with the addresses that it touched.
"""

import re
import sys
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# What one page fault maps.
WINDOW_BYTES = 64 << 10
# The linker goes through all of its input for each group, so groups grow once the commonest calls are served.
FINE_BYTES = 1536 << 10
KINDS = [(".text",), (".rodata",), (".data.rel.ro",), (".data", ".bss")]
# A large table or buffer has pages of its own wherever it lies.
MAX_DATA_BYTES = 4500
MAP_LINE = re.compile(r" *([0-9a-f]+) +[0-9a-f]+ +([0-9a-f]+) +\d+ {9}(/.*):\((.*)\)")


class Section(NamedTuple):
    address: int
    size: int
    file: str
    name: str

    def kind(self) -> int | None:
        return next((number for number, starts in enumerate(KINDS) if self.name.startswith(starts)), None)

    def patterns(self) -> Iterator[str]:
        """Its name in a linker script. The C library has a variant of some objects for each kind of processor."""
        library, _, member = Path(self.file).name.removesuffix(")").partition("(")
        if library.endswith(".rlib"):
            yield f"*{library.rpartition('-')[0]}-*.rlib:*({self.name})"
        elif library.endswith(".rcgu.o"):
            yield f"*/gateward-*.rcgu.o({self.name})"
        elif library == "libc.a" and "-avx" in member:
            for variant in ("avx", "avx2", "evex", "avx512"):
                yield f"*libc.a:{re.sub('avx2?', variant, member)}({self.name.replace('.avx', '*')})"
        else:
            yield f"*{library}:{member}({self.name})" if member else f"*{library}({self.name})"


def read_map(path: Path) -> list[Section]:
    rows = filter(None, map(MAP_LINE.fullmatch, path.read_text().splitlines()))
    sections = (Section(int(row[1], 16), int(row[2], 16), row[3], row[4]) for row in rows)
    return sorted(section for section in sections if section.size and section.kind() is not None)


def touched(trace: Path, sections: list[Section], starts: list[int]) -> set[Section]:
    found = set()
    for address in (int(line, 16) for line in trace.read_text().split()):
        section = sections[bisect(starts, address) - 1]
        if section.address <= address < section.address + section.size:
            found.add(section)
    return found


def in_order(traces: Path, sections: list[Section]) -> list[Section]:
    """First what is usual in each kind of call, and then the rest. Within a kind, the commonest come first."""
    starts = [section.address for section in sections]
    usual: list[Section] = []
    rare: list[Section] = []
    for kind in sorted(traces.iterdir()):
        calls = [touched(trace, sections, starts) for trace in kind.iterdir()]
        counts = Counter(section for call in calls for section in call)
        for section in sorted(counts, key=lambda it: (-counts[it], Path(it.file).name, it.name)):
            (usual if counts[section] > len(calls) // 15 else rare).append(section)
    return list(dict.fromkeys(usual + rare))


def groups(sections: list[Section]) -> Iterator[list[str]]:
    """Within a group the order doesn't matter."""
    group: list[str] = []
    total, end = 0, WINDOW_BYTES
    for section in sections:
        group += section.patterns()
        total += section.size
        if total >= end:
            yield group
            group, end = [], total + WINDOW_BYTES * (1 if total < FINE_BYTES else 4)
    if group:
        yield group


def main() -> None:
    ordered = in_order(Path(sys.argv[2]), read_map(Path(sys.argv[1])))
    for kind in range(len(KINDS)):
        sections = [it for it in ordered if it.kind() == kind and (kind == 0 or it.size <= MAX_DATA_BYTES)]
        for group in groups(sections):
            print(*sorted(set(group)), "", sep="\n")


if __name__ == "__main__":
    main()
