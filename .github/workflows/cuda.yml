name: CUDA wheel

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["plugins/cuda/**", "csrc/scalar/**", "scripts/tfcore_build/**", ".github/workflows/cuda.yml"]

permissions:
  contents: read

jobs:
  # These machines have no GPU. The build checks that the wheel loads there, and says what is missing.
  wheel:
    name: ${{ matrix.config }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - { config: "manylinux,cuda", artifact: cuda }
          - { config: "manylinux,cuda,nonccl", artifact: cuda-nonccl }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install nox
      - run: nox -s build -- --config=${{ matrix.config }} --cuda-toolkit=pypi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.artifact }}
          path: dist/tfcore_cuda-*.whl
          if-no-files-found: error
