# Fails a pull request, a merge queue entry or a push that makes a benchmark slower. Require the job `performance`.
# This is .github/workflows/assay.yml, and Assay's action.yml is in .github/actions/assay/.
name: Performance

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write  # for the comment; a fork's run can only read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  performance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      - name: Install packages  # add those that your project needs
        run: sudo apt-get update && sudo apt-get install -y ccache libbenchmark-dev
      - uses: ./.github/actions/assay
        with:
          url: URL-OF-THE-ARCHIVE
          sha256: SHA256-OF-THE-ARCHIVE
