name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  version:
    name: The tag names the version in pyproject.toml
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml

  build:
    needs: version
    uses: ./.github/workflows/wheels.yml

  publish:
    needs: build
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write # trusted publishing
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
