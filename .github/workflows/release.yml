# Publishing a release on GitHub tests it and sends it to PyPI. docs/formats.md has the steps.
name: Release

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install build
      - run: python -m build
      - name: Check that the tag names the version that was built
        env:
          TAG: ${{ github.event.release.tag_name }}
        run: test -f "dist/orange3_roughsets-${TAG#v}-py3-none-any.whl"
      - uses: actions/upload-artifact@v6
        with:
          name: distributions
          path: dist/

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write # PyPI trusts this workflow itself, so no token is stored
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: distributions
          path: dist/
      - uses: pypa/gh-action-pypi-publish@release/v1
