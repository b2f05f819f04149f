# Keeps the comment on a pull request from a fork, whose own run cannot write. It runs nothing of the fork's.
# This is .github/workflows/assay-comment.yml. It takes effect once it is on the default branch.
name: Performance comment

on:
  workflow_run:
    workflows: [Performance]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    if: ${{ github.event.workflow_run.head_repository.full_name != github.repository }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7  # of the default branch
        with:
          sparse-checkout: .github/actions
          persist-credentials: false
      - uses: ./.github/actions/assay
        with:
          stage: comment
          url: URL-OF-THE-ARCHIVE
          sha256: SHA256-OF-THE-ARCHIVE
