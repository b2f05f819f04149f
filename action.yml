name: Assay
description: Fails a pull request, a merge queue entry or a push that makes a CMake project's benchmarks slower

inputs:
  url:
    description: Where Assay's archive, assay-VERSION-linux-ARCH.tar.gz, is downloaded from
    required: true
  sha256:
    description: The archive's SHA-256
    required: true
  source:
    description: The folder of the top CMakeLists.txt
    default: .
  build:
    description: The build folder; by default the preset's, or build
    default: ''
  preset:
    description: A CMake configure preset
    default: ''
  config:
    description: The build type, or a multi-config build's configuration; by default Release
    default: ''
  cmake-options:
    description: Further options for configuring, quoted as in a shell
    default: ''
  stage:
    description: >-
      all; or, to spread a gate over jobs, measure and then verdict; or comment, in a workflow that follows a fork's run
    default: all
  shard:
    description: For the stage measure, this job's share of the cases, as in 2/4
    default: 1/1
  name:
    description: Tells this gate's comment, artifacts and cache from those of another
    default: assay
  comment:
    description: Whether to keep a comment on the pull request, true or false
    default: 'true'
  token:
    description: For fetching history and for the comment. No build or workload gets it
    default: ${{ github.token }}

outputs:
  outcome:
    description: passed, failed, incomplete, not_measured, not_built or not_configured
    value: ${{ steps.verdict.outputs.outcome }}
  result:
    description: The folder with assay-evidence.zip, assay-report.html and assay-summary.md
    value: ${{ steps.install.outputs.work }}/result

runs:
  using: composite
  steps:
    - name: Get Assay
      id: install
      shell: bash
      env:
        URL: ${{ inputs.url }}
        SHA256: ${{ inputs.sha256 }}
        STAGE: ${{ inputs.stage }}
        SHARD: ${{ inputs.shard }}
        NAME: ${{ inputs.name }}
        COMMENT: ${{ inputs.comment }}
      run: |
        fail() { echo "::error title=Assay::$1"; exit 2; }
        [[ $RUNNER_OS == Linux ]] || fail 'Assay measures on Linux only.'
        [[ $URL == *://* && $SHA256 =~ ^[0-9a-fA-F]{64}$ ]] || fail "Set url and sha256 to those of Assay's archive."
        [[ $STAGE =~ ^(all|measure|verdict|comment)$ ]] || fail 'stage is all, measure, verdict or comment.'
        [[ $SHARD =~ ^[0-9]+/[0-9]+$ ]] || fail 'shard is written as in 2/4.'
        [[ $SHARD == 1/1 || $STAGE == measure ]] || fail 'shard goes with the stage measure.'
        [[ $NAME =~ ^[A-Za-z0-9_][A-Za-z0-9._-]*$ ]] || fail 'name takes letters, digits, dots, dashes and underscores.'
        [[ $COMMENT =~ ^(true|false)$ ]] || fail 'comment is true or false.'

        archive=$RUNNER_TEMP/assay.tar.gz prefix=$RUNNER_TEMP/assay work=$RUNNER_TEMP/assay-ci/$NAME
        curl --fail --silent --show-error --location --retry 3 --output "$archive" --url "$URL"
        sha256sum --check --status <<< "$SHA256  $archive" || fail 'The archive does not have that SHA-256.'
        rm -rf "$prefix"
        mkdir "$prefix"
        tar -xzf "$archive" -C "$prefix" --strip-components=1 --no-same-owner
        echo "$prefix/bin" >> "$GITHUB_PATH"
        printf '%s\n' "assay=$prefix/bin/assay" "work=$work" "shard=${SHARD/\//-of-}" \
          "cache=$NAME-$RUNNER_ARCH-${SHA256:0:16}-$SHARD" >> "$GITHUB_OUTPUT"

    - name: Find the baseline
      id: prepare
      if: ${{ inputs.stage == 'all' || inputs.stage == 'measure' }}
      shell: bash
      env:
        ASSAY_CI_PROGRAM: ${{ steps.install.outputs.assay }}
        ASSAY_CI_WORK: ${{ steps.install.outputs.work }}
        ASSAY_CI_SOURCE: ${{ inputs.source }}
        ASSAY_CI_TOKEN: ${{ inputs.token }}
      run: exec "$ASSAY_CI_PROGRAM" ci prepare --out "$ASSAY_CI_WORK" --source "$ASSAY_CI_SOURCE"

    # GitHub shows what a pull request has saved to that pull request alone.
    - name: Restore builds
      if: ${{ steps.prepare.outcome == 'success' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.install.outputs.work }}/cache
        key: ${{ steps.install.outputs.cache }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.install.outputs.cache }}-

    - name: Build and measure
      if: ${{ steps.prepare.outcome == 'success' }}
      shell: bash
      env:
        ASSAY_CI_PROGRAM: ${{ steps.install.outputs.assay }}
        ASSAY_CI_WORK: ${{ steps.install.outputs.work }}
        ASSAY_CI_SOURCE: ${{ inputs.source }}
        ASSAY_CI_BUILD: ${{ inputs.build }}
        ASSAY_CI_PRESET: ${{ inputs.preset }}
        ASSAY_CI_CONFIG: ${{ inputs.config }}
        ASSAY_CI_CMAKE_OPTIONS: ${{ inputs.cmake-options }}
        ASSAY_SHARD: ${{ inputs.shard }}
      run: |
        exec "$ASSAY_CI_PROGRAM" ci gate --out "$ASSAY_CI_WORK" --source "$ASSAY_CI_SOURCE" --build "$ASSAY_CI_BUILD" \
          --preset "$ASSAY_CI_PRESET" --config "$ASSAY_CI_CONFIG" --cmake-options "$ASSAY_CI_CMAKE_OPTIONS"

    # No later run could read what a merge queue's branch saves.
    - name: Save builds
      if: ${{ !cancelled() && steps.prepare.outcome == 'success' && github.event_name != 'merge_group' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.install.outputs.work }}/cache
        key: ${{ steps.install.outputs.cache }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Hand on the shard
      if: ${{ !cancelled() && steps.prepare.outcome == 'success' && inputs.stage == 'measure' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-shard-${{ steps.install.outputs.shard }}
        path: ${{ steps.install.outputs.work }}/shards
        overwrite: true
        retention-days: 7

    - name: Collect the shards
      if: ${{ inputs.stage == 'verdict' }}
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ steps.install.outputs.work }}/shards
        merge-multiple: true

    - name: Give the verdict
      id: verdict
      if: ${{ !cancelled() && steps.install.outcome == 'success' && (inputs.stage == 'all' || inputs.stage == 'verdict') }}
      shell: bash
      env:
        ASSAY_CI_PROGRAM: ${{ steps.install.outputs.assay }}
        ASSAY_CI_WORK: ${{ steps.install.outputs.work }}
      run: exec "$ASSAY_CI_PROGRAM" ci verdict --out "$ASSAY_CI_WORK"

    - name: Upload the evidence
      if: ${{ !cancelled() && steps.verdict.outputs.outcome }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-evidence
        path: ${{ steps.install.outputs.work }}/result
        overwrite: true

    # If the run left none, the comment says so.
    - name: Collect the run's evidence
      if: ${{ inputs.stage == 'comment' }}
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        name: ${{ inputs.name }}-evidence
        path: ${{ steps.install.outputs.work }}/result
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ inputs.token }}

    # A job in which a fork's code has run leaves this to the stage comment.
    - name: Comment
      if: >-
        ${{ !cancelled() && steps.install.outcome == 'success' && inputs.comment == 'true' &&
            (inputs.stage == 'comment' ||
             (inputs.stage != 'measure' && github.event_name == 'pull_request' &&
              github.event.pull_request.head.repo.full_name == github.repository)) }}
      continue-on-error: true
      shell: bash
      env:
        ASSAY_CI_PROGRAM: ${{ steps.install.outputs.assay }}
        ASSAY_CI_WORK: ${{ steps.install.outputs.work }}
        ASSAY_CI_NAME: ${{ inputs.name }}
        ASSAY_CI_TOKEN: ${{ inputs.token }}
      run: exec "$ASSAY_CI_PROGRAM" ci comment --out "$ASSAY_CI_WORK" --name "$ASSAY_CI_NAME"
