# Builds the archive, the wheel and the npm packages for every platform, tries them there, and attaches them to a
# draft release. Nothing is sent to PyPI or npm.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu gives the wheels that install most widely.
          - { name: linux-x64, runner: ubuntu-22.04, goos: linux, cc: gcc }
          - { name: linux-arm64, runner: ubuntu-22.04-arm, goos: linux, cc: gcc }
          - { name: darwin-x64, runner: macos-15-intel, goos: darwin, cc: clang }
          - { name: darwin-arm64, runner: macos-15, goos: darwin, cc: clang }
          - { name: windows-x64, runner: ubuntu-22.04, goos: windows, cc: x86_64-w64-mingw32-gcc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - if: matrix.goos == 'windows'
        run: sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64
      - if: github.ref_type == 'tag'
        run: test "v$(make -s version)" = "$GITHUB_REF_NAME"
      - run: make dist
        env:
          GOOS: ${{ matrix.goos }}
          CC: ${{ matrix.cc }}
          MACOSX_DEPLOYMENT_TARGET: "12.0"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x64, runner: ubuntu-24.04 }
          - { name: linux-arm64, runner: ubuntu-24.04-arm }
          - { name: darwin-x64, runner: macos-15-intel }
          - { name: darwin-arm64, runner: macos-15 }
          - { name: windows-x64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # The library is tried in Node, since the runners' Python for macOS cannot load extensions.
      - run: |
          source .ci/main_job.sh
          python -m pip install --no-index dist/*.whl
          shell_job psyql
          cp .ci/load.mjs dist/*.tgz "$scratch"
          (cd "$scratch" && npm init --yes && npm install ./*.tgz better-sqlite3@12)
          library_job node load.mjs 考试.db

  release:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      # Every platform's registry/ has the same portable package, so one copy is kept.
      - run: |
          mkdir assets
          find built -type f -exec cp {} assets \;
          gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" assets/*
        env:
          GH_TOKEN: ${{ github.token }}
