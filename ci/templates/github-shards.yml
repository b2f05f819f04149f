# Like github.yml, which it replaces, for a suite that takes several machines. Require the job `performance`.
name: Performance

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

env:
  ASSAY_URL: URL-OF-THE-ARCHIVE
  ASSAY_SHA256: SHA256-OF-THE-ARCHIVE

jobs:
  measure:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]  # from 1 to any number
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      - name: Install packages  # add those that your project needs
        run: sudo apt-get update && sudo apt-get install -y ccache libbenchmark-dev
      - uses: ./.github/actions/assay
        with:
          stage: measure
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          url: ${{ env.ASSAY_URL }}
          sha256: ${{ env.ASSAY_SHA256 }}

  # It fails if a shard failed or is missing.
  performance:
    needs: measure
    if: ${{ always() }}  # a required check that is skipped counts as passed
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write  # for the comment; a fork's run can only read
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      - uses: ./.github/actions/assay
        with:
          stage: verdict
          url: ${{ env.ASSAY_URL }}
          sha256: ${{ env.ASSAY_SHA256 }}
      # A cancelled run skips the action's steps, and an artifact may be an earlier attempt's.
      - if: ${{ always() && (needs.measure.result != 'success' || cancelled()) }}
        run: exit 1
