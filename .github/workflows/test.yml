name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test

  # Each system with the libraries of Orange's installer for it, and with the newest.
  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        system: [windows, macos]
        libraries: [installer, newest]
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 45
    env:
      OMP_NUM_THREADS: "1"
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the OpenMP library that xgboost needs
        if: matrix.system == 'macos'
        run: brew install libomp
      - if: matrix.libraries == 'installer'
        run: python -m pip install --requirement tools/installers/${{ matrix.system }}.txt --editable ".[dask,dev]"
      - if: matrix.libraries == 'newest'
        run: python -m pip install --editable ".[qt,dask,dev]"
      - run: python -m pytest -n auto --maxprocesses=4 --dist=worksteal
