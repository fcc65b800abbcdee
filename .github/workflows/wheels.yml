name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # Go's toolchain is statically linked, so the runner's works in the Linux container.
      - run: echo "HOST_GOROOT=$(go env GOROOT)" >> "$GITHUB_ENV"
      - uses: pypa/cibuildwheel@v4.4.0
        env:
          CIBW_ENVIRONMENT_LINUX: PATH=/host${{ env.HOST_GOROOT }}/bin:$PATH
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheelhouse/*.whl

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
