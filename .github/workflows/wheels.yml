# Builds a wheel with packed kernels for each platform and Python, and runs the tests on the wheel as installed.
name: Wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
        python: ["3.11", "3.12", "3.13", "3.14"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Build
        run: python -m pip wheel --no-deps --wheel-dir dist .
        env:
          FRINGE_LEVELS: all
      - name: Install
        run: python -m pip install "$(echo dist/*.whl)[test]"
      - name: Test
        # Without the sources, the tests can import only what the wheel installed.
        run: |
          rm -r engine
          python -m pytest --numprocesses=auto -m ""
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}-${{ matrix.python }}
          path: dist/*.whl
