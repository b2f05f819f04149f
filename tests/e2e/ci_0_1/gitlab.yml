# Gates each merge request against its merge base, and each push to the default branch against the commit before it.
# Copy this into your repository, `include:` it from .gitlab-ci.yml, and set the CI/CD variable ASSAY_PACKAGE to the
# URL of Assay's .deb.

.assay:
  stage: test
  image: debian:12
  before_script:
    - apt-get update
    - apt-get install -y build-essential cmake curl git libbenchmark-dev  # and what your project needs
    - curl --fail --location --output /tmp/assay.deb "${ASSAY_PACKAGE:?set it to the URL of the package}"
    - apt-get install -y /tmp/assay.deb
    - git config --global --add safe.directory "$CI_PROJECT_DIR"

assay-measure:
  extends: .assay
  parallel: 4  # any number; leave it out for a small suite
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_LABELS =~ /removes-benchmarks/
      variables:
        ASSAY_ALLOW_REMOVED: "1"
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        ASSAY_ALLOW_REMOVED: "1"
  variables:
    GIT_DEPTH: "0"  # a shallow clone lacks the merge base
  script:
    - cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
    - cmake --build build --parallel "$(nproc)"
    # A merged-results pipeline checks out the merge with the target branch, whose own changes must not count.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}}
    - export ASSAY_BASELINE="$base..." ASSAY_SHARD="${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
    - ctest --test-dir build -L perf --output-on-failure --no-tests=error --output-junit assay-junit.xml
  artifacts:
    when: always
    expire_in: 1 week
    paths: [build/assay-evidence/]
    reports:
      junit: build/assay-junit.xml

# It fails if a shard is missing.
assay-verdict:
  extends: .assay
  needs: [assay-measure]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  script:
    - assay merge --as-ctest --out evidence build/assay-evidence
  after_script:
    - assay pack evidence --output assay-evidence.zip
    - assay report assay-evidence.zip --output assay-report.html
    - assay report assay-evidence.zip --format markdown | tee assay-summary.md
  artifacts:
    when: always
    expose_as: Performance
    paths: [assay-summary.md, assay-report.html, assay-evidence.zip]
