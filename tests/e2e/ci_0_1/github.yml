# Gates each pull request against its merge base, and each push to main against the commit before it.
# Copy this to .github/workflows/assay.yml, and set the repository variable ASSAY_PACKAGE to the URL of Assay's .deb.
name: Performance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  ASSAY_PACKAGE: ${{ vars.ASSAY_PACKAGE }}

jobs:
  measure:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]  # from 1 to any number; [1] for a small suite
    steps:
      - name: Install
        run: |
          apt-get update
          apt-get install -y build-essential cmake curl git libbenchmark-dev  # and what your project needs
          curl --fail --location --output /tmp/assay.deb "${ASSAY_PACKAGE:?set it to the URL of the package}"
          apt-get install -y /tmp/assay.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0  # a shallow clone lacks the merge base
      - name: Build
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
          cmake --build build --parallel "$(nproc)"
      - name: Measure
        env:
          ASSAY_BASELINE: ${{ github.event.pull_request.base.sha || github.event.before }}...
          ASSAY_SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          ASSAY_ALLOW_REMOVED: ${{ (github.event_name == 'push' || contains(github.event.pull_request.labels.*.name, 'removes-benchmarks')) && '1' || '' }}
        run: ctest --test-dir build -L perf --output-on-failure --no-tests=error
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: assay-shard-${{ matrix.shard }}
          path: build/assay-evidence
          overwrite: true
          retention-days: 7

  # Make this job the required check. It fails if a shard is missing.
  verdict:
    needs: measure
    if: ${{ always() }}  # a required check that is skipped counts as passed
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install
        run: |
          apt-get update
          apt-get install -y curl
          curl --fail --location --output /tmp/assay.deb "${ASSAY_PACKAGE:?set it to the URL of the package}"
          apt-get install -y /tmp/assay.deb
      - uses: actions/download-artifact@v4
        with:
          pattern: assay-shard-*
          path: shards
      - name: Merge
        run: assay merge --as-ctest --out evidence shards 2>&1 | tee merge.log
      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          if [[ -d evidence ]]; then
            assay pack evidence --output assay-evidence.zip
            assay report assay-evidence.zip --output assay-report.html
            assay report assay-evidence.zip --format markdown >> "$GITHUB_STEP_SUMMARY"
          else
            { printf '## No verdict\n\n'; sed 's/^/    /' merge.log; } >> "$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: assay-evidence
          path: |
            assay-evidence.zip
            assay-report.html
          overwrite: true
