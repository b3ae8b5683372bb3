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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test

  # The job by which Orange's own add-ons are tested. It runs the environments of tox.ini.
  # Their test-addons.yml would call it for Pythons before 3.11 too, so the matrix is ours.
  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        tox_env: [orange-oldest, orange-released]
    uses: biolab/orange-ci-cd/.github/workflows/test-job.yml@35280b87e52790536bd4eb26194ea9f945c5be5e
    with:
      os: ${{ matrix.os }}
      python-version: "3.12"
      tox_env: ${{ matrix.tox_env }}
      pyqt: "6.*"
