#!/usr/bin/env python3
"""Wraps finished binaries as archives, npm packages, wheels, installers and a Homebrew formula. It builds nothing.

The name, the version and the address all come from Cargo.toml. Needs cargo, npm, binutils and Python's `wheel` package.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from string import Template

from notices import ROOT, metadata, notices

HERE = Path(__file__).resolve().parent
NOTICES = "THIRD-PARTY-NOTICES.txt"


@dataclass(frozen=True)
class Platform:
    os: str
    """As npm names it, like `cpu`."""
    cpu: str
    wheel_tags: tuple[str, ...]


# The Linux binaries are static, so each fits both C libraries.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", ("manylinux_2_17_x86_64", "musllinux_1_1_x86_64")),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", ("manylinux_2_17_aarch64", "musllinux_1_1_aarch64")),
    "x86_64-apple-darwin": Platform("darwin", "x64", ("macosx_10_12_x86_64",)),
    "aarch64-apple-darwin": Platform("darwin", "arm64", ("macosx_11_0_arm64",)),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", ("win_amd64",)),
    "aarch64-pc-windows-msvc": Platform("win32", "arm64", ("win_arm64",)),
}


@dataclass(frozen=True)
class Release:
    name: str
    version: str
    description: str
    license: str
    address: str
    output: Path

    def archive_name(self, target: str) -> str:
        return f"{self.name}-v{self.version}-{target}"

    def npm_name(self, platform: Platform) -> str:
        return f"{self.name}-{platform.os}-{platform.cpu}"


def stage(release: Release, target: str, binary: Path, folder: Path) -> Path:
    """Gathers what every package of one platform holds, and returns the binary's place there."""
    folder.mkdir()
    program = folder / (release.name + (".exe" if PLATFORMS[target].os == "win32" else ""))
    shutil.copyfile(binary, program)
    program.chmod(0o755)
    # The release workflow has done this for another machine's binary.
    if sys.platform == "linux" and target == f"{os.uname().machine}-unknown-linux-gnu":
        subprocess.run([HERE / "shrink", program], check=True)
    for name in ("LICENSE", "README.md", "CHANGELOG.md"):
        shutil.copyfile(ROOT / name, folder / name)
    (folder / NOTICES).write_text(notices(target), encoding="utf-8")
    return program


def pack_npm(release: Release, folder: Path, own_fields: dict[str, object]) -> None:
    manifest = {
        "name": release.name,
        "version": release.version,
        "description": release.description,
        "license": release.license,
        "repository": {"type": "git", "url": f"git+{release.address}.git"},
    }
    (folder / "package.json").write_text(json.dumps(manifest | own_fields, indent=2) + "\n", encoding="utf-8")
    subprocess.run(["npm", "pack", "--loglevel=error", "--pack-destination", release.output], cwd=folder, check=True)


def pack_npm_command(release: Release, platforms: list[Platform], folder: Path) -> None:
    """The package that users install. npm adds the one optional dependency that fits the machine."""
    shutil.copytree(HERE / "npm", folder)
    for name in ("LICENSE", "README.md"):
        shutil.copyfile(ROOT / name, folder / name)
    binaries = {release.npm_name(platform): release.version for platform in platforms}
    fields = {"bin": {release.name: "command.js"}, "engines": {"node": ">=18"}, "optionalDependencies": binaries}
    pack_npm(release, folder, dict(fields))


def pack_wheel(release: Release, platform: Platform, program: Path, folder: Path) -> None:
    """Installers put a wheel's scripts on the PATH as they are, so no Python runs."""
    stem = f"{release.name}-{release.version}"
    scripts, about = folder / f"{stem}.data/scripts", folder / f"{stem}.dist-info"
    scripts.mkdir(parents=True)
    (about / "licenses").mkdir(parents=True)
    shutil.copy(program, scripts)
    fields = [
        "Metadata-Version: 2.4",
        f"Name: {release.name}",
        f"Version: {release.version}",
        f"Summary: {release.description}",
        f"License-Expression: {release.license}",
        f"Project-URL: Repository, {release.address}",
        "Description-Content-Type: text/markdown",
    ]
    for name in ("LICENSE", NOTICES):
        shutil.copy(program.parent / name, about / "licenses")
        fields.append(f"License-File: {name}")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (about / "METADATA").write_text("\n".join([*fields, "", readme]), encoding="utf-8")
    tags = [f"Tag: py3-none-{tag}" for tag in platform.wheel_tags]
    (about / "WHEEL").write_text("\n".join(["Wheel-Version: 1.0", "Root-Is-Purelib: false", *tags, ""]))
    subprocess.run([sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", folder], check=True)
    # `wheel` has no option for the best compression.
    [packed] = folder.glob("*.whl")
    with zipfile.ZipFile(packed) as loose, zipfile.ZipFile(release.output / packed.name, "w") as tight:
        for entry in loose.infolist():
            tight.writestr(entry, loose.read(entry), compresslevel=9)


def write_installers(release: Release, sums: dict[str, str]) -> None:
    downloads = f"{release.address}/releases/download/v{release.version}"
    for name in ("install.sh", "install.ps1"):
        text = (HERE / name).read_text(encoding="utf-8")
        text = text.replace("@VERSION@", release.version).replace("@DOWNLOADS@", downloads)
        (release.output / name).write_text(text, encoding="utf-8")

    def homebrew_system(system: str, npm_os: str) -> str:
        lines = [f"  on_{system} do"]
        for target, digest in sums.items():
            if PLATFORMS[target].os == npm_os:
                lines += [
                    f"    on_{'arm' if PLATFORMS[target].cpu == 'arm64' else 'intel'} do",
                    f'      url "{downloads}/{release.archive_name(target)}.tar.gz"',
                    f'      sha256 "{digest}"',
                    "    end",
                ]
        return "\n".join([*lines, "  end"])

    formula = Template((HERE / "formula.rb.in").read_text(encoding="utf-8")).substitute(
        vars(release), macos=homebrew_system("macos", "darwin"), linux=homebrew_system("linux", "linux")
    )
    (release.output / f"{release.name}.rb").write_text(formula, encoding="utf-8")
    listing = "".join(f"{digest}  {release.archive_name(target)}.tar.gz\n" for target, digest in sums.items())
    (release.output / "SHA256SUMS").write_text(listing)


def target_and_binary(argument: str) -> tuple[str, Path]:
    target, _, binary = argument.partition("=")
    if target not in PLATFORMS:
        raise argparse.ArgumentTypeError(f"{target} is none of {', '.join(PLATFORMS)}")
    if not Path(binary).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {binary!r}")
    return target, Path(binary)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs="+", type=target_and_binary, metavar="TARGET=BINARY")
    parser.add_argument("--output", type=Path, required=True, help="the folder for the packages")
    parser.add_argument("--address", help="the repository's URL, where Cargo.toml names none")
    options = parser.parse_args()

    packages = metadata("--no-deps")["packages"]
    root = next(package for package in packages if Path(package["manifest_path"]).parent == ROOT)
    address = root["repository"] or options.address or parser.error("Cargo.toml has no `repository`; pass --address")
    options.output.mkdir(parents=True, exist_ok=True)
    release = Release(
        root["name"], root["version"], root["description"], root["license"], address, options.output.resolve()
    )

    sums = {}
    with tempfile.TemporaryDirectory() as scratch:
        for target, binary in options.binaries:
            platform, name = PLATFORMS[target], release.archive_name(target)
            program = stage(release, target, binary, Path(scratch, name))
            archive = shutil.make_archive(str(release.output / name), "gztar", scratch, name)
            sums[target] = hashlib.sha256(Path(archive).read_bytes()).hexdigest()
            pack_wheel(release, platform, program, Path(scratch, f"wheel-{target}"))
            fields = {"name": release.npm_name(platform), "os": [platform.os], "cpu": [platform.cpu]}
            pack_npm(release, program.parent, {**fields, "preferUnplugged": True})
        pack_npm_command(release, [PLATFORMS[target] for target in sums], Path(scratch, "npm"))
    write_installers(release, sums)


if __name__ == "__main__":
    main()
