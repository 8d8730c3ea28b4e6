# A tag such as v0.1.0 makes a draft release that holds every artifact. A manual run only builds them.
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
  main-package:
    runs-on: ubuntu-24.04
    outputs:
      targets: ${{ steps.matrix.outputs.targets }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(npm pkg get version | tr -d '"')"
      - id: matrix
        run: echo "targets=$(node scripts/release.ts matrix)" >> "$GITHUB_OUTPUT"
      - run: npm ci
      - run: node scripts/release.ts main
      - uses: actions/upload-artifact@v4
        with:
          name: main-package
          path: dist/

  target:
    needs: main-package
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.main-package.outputs.targets) }}
    runs-on: ${{ matrix.runner }}
    env:
      TRIPLE: ${{ matrix.triple }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install stable --profile minimal --target "$TRIPLE" --no-self-update && rustup default stable
      - run: node scripts/release.ts target "$TRIPLE"
      - name: Judge two commands with the archived binary
        run: |
          tar -xzf dist/*.tar.gz
          cmdguard=(cmdguard-*-"$TRIPLE"/cmdguard*)
          "${cmdguard[0]}" check 'git status'
          status=0
          "${cmdguard[0]}" check 'git push --force' || status=$?
          test "$status" = 1
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.triple }}
          path: dist/

  draft:
    if: github.ref_type == 'tag'
    needs: target
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*
        env:
          GH_TOKEN: ${{ github.token }}
