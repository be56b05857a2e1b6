#!/bin/sh
# Installs Gateward's binary from a release, into GATEWARD_INSTALL_DIR or else ~/.local/bin.
# GATEWARD_DOWNLOADS is the URL of a mirror of the release's files.
set -eu

fail() {
    echo "gateward: $1" >&2
    exit 1
}

download() {
    if command -v curl >/dev/null; then
        curl --fail --silent --show-error --location --output "$scratch/$1" "$downloads/$1"
    else
        wget -q -O "$scratch/$1" "$downloads/$1"
    fi || fail "can't download $downloads/$1"
}

# In a function, so that a download of this script that is cut short runs nothing.
main() {
    version=${GATEWARD_VERSION:-@VERSION@}
    downloads=${GATEWARD_DOWNLOADS:-@DOWNLOADS@}
    folder=${GATEWARD_INSTALL_DIR:-$HOME/.local/bin}

    case $(uname -m) in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) fail "there is no binary for $(uname -m); build it from source" ;;
    esac
    program=gateward
    case $(uname -s) in
    Linux) system=unknown-linux-gnu ;;
    Darwin) system=apple-darwin ;;
    MINGW* | MSYS* | CYGWIN*) system=pc-windows-msvc program=gateward.exe ;;
    *) fail "there is no binary for $(uname -s); build it from source" ;;
    esac
    name=gateward-v$version-$cpu-$system

    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    download "$name.tar.gz"
    download SHA256SUMS
    digest=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$scratch/$name.tar.gz")
    grep -qxF "${digest%% *}  $name.tar.gz" "$scratch/SHA256SUMS" || fail "$name.tar.gz does not match its checksum"
    (cd "$scratch" && tar -xzf "$name.tar.gz")

    # By a rename, since a hook may be running the old binary.
    mkdir -p "$folder"
    cp "$scratch/$name/THIRD-PARTY-NOTICES.txt" "$folder/gateward-notices.txt"
    cp "$scratch/$name/$program" "$folder/$program.new"
    mv -f "$folder/$program.new" "$folder/$program"
    echo "Installed $folder/$program. To guard your agents, run: $folder/$program install"
}

main
