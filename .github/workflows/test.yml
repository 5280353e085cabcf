# This workflow has been checked with actionlint, and has not yet been run on GitHub.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The tests of upgrades run earlier releases from the history.
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux' && matrix.python == '3.11'
        run: .ci/run
      - if: runner.os != 'Linux' || matrix.python != '3.11'
        run: python run.py test --all -m "not semantic"
