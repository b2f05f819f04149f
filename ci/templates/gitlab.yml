# Fails a branch, a merge request or a push that makes a benchmark slower. `include:` this from .gitlab-ci.yml.
# Its jobs have no rules, so they join the pipelines that your project has, and start none of their own.
# For a comment on the merge request, set the variable ASSAY_CI_TOKEN for the environment assay-comment alone.

.assay:
  stage: test
  image: debian:12
  variables:
    ASSAY_URL: URL-OF-THE-ARCHIVE
    ASSAY_SHA256: SHA256-OF-THE-ARCHIVE
    ASSAY_PREFIX: /tmp/assay-$CI_PROJECT_ID-$CI_CONCURRENT_ID  # the same in each job, or cached builds are lost
  before_script:
    - apt-get update && apt-get install -y ca-certificates curl git $ASSAY_PACKAGES
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - rm -rf "$ASSAY_PREFIX"
    - mkdir "$ASSAY_PREFIX"
    - curl --fail --silent --show-error --location --retry 3 --output "$ASSAY_PREFIX/archive" --url "$ASSAY_URL"
    - echo "$ASSAY_SHA256  $ASSAY_PREFIX/archive" | sha256sum --check --strict
    - tar -xzf "$ASSAY_PREFIX/archive" -C "$ASSAY_PREFIX" --strip-components=1 --no-same-owner

assay-measure:
  extends: .assay
  # parallel: 4  # for a suite that takes several machines
  variables:
    ASSAY_PACKAGES: build-essential ccache cmake libbenchmark-dev  # add those that your project needs
    GIT_DEPTH: "0"
  cache:
    key: $CI_JOB_NAME_SLUG
    paths: [assay-ci/cache/]
    when: always
  script:
    - export ASSAY_SHARD="${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
    - $ASSAY_PREFIX/bin/assay ci prepare
    - $ASSAY_PREFIX/bin/assay ci gate
  artifacts:
    when: always
    expire_in: 1 week
    paths: [assay-ci/shards/]
    reports:
      junit: assay-ci/junit.xml

# It fails if a shard failed or is missing. It runs none of the project's code, so it alone has the token.
assay-verdict:
  extends: .assay
  needs: [assay-measure]
  when: always
  cache: []
  environment:
    name: assay-comment
    action: access
  script:
    - $ASSAY_PREFIX/bin/assay ci verdict
  after_script:
    - $ASSAY_PREFIX/bin/assay ci comment
  artifacts:
    when: always
    expose_as: Performance
    paths: [assay-ci/result/]
    reports:
      codequality: assay-ci/result/code-quality.json
