name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: test }
          # The three parts of `make test-libraries`.
          - { os: ubuntu-latest, target: test-examples }
          - { os: ubuntu-latest, target: test-versions }
          - { os: ubuntu-latest, target: test-installs }
          - { os: macos-latest, target: test-core }
          - { os: windows-latest, target: test-core }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install make
        if: runner.os == 'Windows'
        run: choco install make --no-progress
      - name: Allow the network namespace in which Ray runs
        if: matrix.target == 'test-examples'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.target }}
