name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # Each is built on its own kind of machine, because build.rs links statically only then.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The compiler that link/order.txt was recorded with.
      - run: rustup default 1.95
      # So that the binary needs no Visual C++ runtime.
      - if: runner.os == 'Windows'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >> "$GITHUB_ENV"
      - run: cargo build --release --locked
        env:
          CARGO_PROFILE_RELEASE_STRIP: "true"
      # As package.py does, which can't for another machine's binary.
      - if: runner.os == 'Linux'
        run: packaging/shrink target/release/gateward
      - name: Check the version and a verdict
        run: |
          test "$(target/release/gateward --version)" = "gateward ${GITHUB_REF_NAME#v}"
          target/release/gateward check 'ls'
          test "$(target/release/gateward check 'rm -rf ~' | head -n 1)" = deny
      # The wheels and the npm package claim to run under any C library.
      - if: runner.os == 'Linux'
        run: file target/release/gateward | grep -E 'static(ally|-pie) linked'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/release/gateward${{ runner.os == 'Windows' && '.exe' || '' }}
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: binaries
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup default 1.95 && pip install wheel
      - name: Wrap the binaries
        run: |
          binaries=()
          for file in binaries/*/*; do binaries+=("$(basename "$(dirname "$file")")=$file"); done
          packaging/package.py --address "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --output dist "${binaries[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*

  # Both registries trust this workflow by OpenID Connect, so there is no token to keep.
  publish:
    needs: package
    if: vars.PUBLISH == 'true'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # The platforms' packages first, since the command's depends on them.
      - run: for package in ./*-{linux,darwin,win32}-*.tgz ./*[a-z]-"${GITHUB_REF_NAME#v}".tgz; do npm publish "$package"; done
      - run: mkdir dist && mv ./*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
