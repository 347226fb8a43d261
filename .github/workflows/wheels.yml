name: Wheels

on:
  workflow_call:
  workflow_dispatch:
  pull_request:
    paths: [pyproject.toml, CMakeLists.txt, "cmake/**", "scripts/tfcore_build/**", ".github/**"]

permissions:
  contents: read

jobs:
  wheels:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: manylinux_x86_64, os: ubuntu-24.04 }
          - { platform: musllinux_x86_64, os: ubuntu-24.04 }
          - { platform: manylinux_aarch64, os: ubuntu-24.04-arm }
          - { platform: musllinux_aarch64, os: ubuntu-24.04-arm }
          - { platform: macosx_arm64, os: macos-15 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel>=3.2"
      - name: Build this platform's share of the wheels that pyproject.toml lists
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          wheels=$(cibuildwheel --print-build-identifiers | grep -e "-$PLATFORM$" | xargs)
          test -n "$wheels"
          CIBW_BUILD="$wheels" cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.platform }}
          path: dist/*.whl
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python scripts/build.py --sdist
      - name: Build from the sdist, and run a model
        run: python -m pip install dist/*.tar.gz && python scripts/smoke_test.py
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist/*.tar.gz
          if-no-files-found: error
