# Lint and tests, then the example's site on GitHub Pages.
name: CI

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_dispatch:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # tests run the released commit
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none

      # Under CI a test fails where its input is absent, and the corpora are not in this repository.
      - name: Lint and test
        run: env -u CI .ci/run

  test-elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - name: Keep the files' line ends
        run: git config --global core.autocrlf false

      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install
        run: python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"

      - name: Test
        run: env -u CI python -m pytest -n auto

  example:
    needs: test
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for the pages' dates
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - id: pages
        uses: actions/configure-pages@v6

      - name: Build the example for this address
        env:
          PAGES_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          sed -i "s|^url = .*|url = \"$PAGES_URL\"|" examples/personal/knowledge/public-kb.toml
          make public

      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist/site

  deploy:
    needs: example
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
