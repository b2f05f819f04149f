#!/usr/bin/env bash
# slurm.sh BASELINE SHARDS OUT [CMAKE OPTION...]: gates the project in the current folder against the revision
# BASELINE, as a Slurm job array of SHARDS tasks, and exits with the verdict of the whole suite.
#
# Run it on a login node. The project, OUT and Assay must be on a file system that the nodes share. Choose the
# partition, account and time limit with SBATCH_PARTITION, SBATCH_ACCOUNT and SBATCH_TIMELIMIT.
set -euo pipefail

# One task. It builds on its node, since tasks cannot share a build folder, and flags may suit one processor only.
measure() {
  local baseline=$1 shards=$2 run=$3
  shift 3
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cmake -S . -B "$scratch/build" -DCMAKE_BUILD_TYPE=Release "$@"
  cmake --build "$scratch/build" --parallel "$(nproc)"
  local status=0
  ASSAY_BASELINE=$baseline ASSAY_BASELINE_CACHE=$scratch/baselines ASSAY_SHARD=$SLURM_ARRAY_TASK_ID/$shards \
    ctest --test-dir "$scratch/build" -L perf --output-on-failure --no-tests=error || status=$?
  cp -R "$scratch/build/assay-evidence" "$run/shard-$SLURM_ARRAY_TASK_ID"
  return $status
}

submit() {
  if [[ $# -lt 3 || ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 BASELINE SHARDS OUT [CMAKE OPTION...]" >&2
    exit 2
  fi
  # A branch may move while the tasks wait, so they get its commit.
  local baseline shards=$2 out=$3
  if [[ $1 == *... ]]; then
    baseline=$(git merge-base "${1%...}" HEAD) || exit 2
  else
    baseline=$(git rev-parse --verify "$1^{commit}") || exit 2
  fi
  shift 3
  mkdir -p "$out"
  # Hidden, so that other commands see the merged evidence alone.
  local run
  run=$(mktemp -d "$(realpath "$out")/.shards-XXXXXX")
  echo "The tasks' logs go to $run"
  # A task fails when a case does. The merge judges that, and refuses if a task left no evidence.
  sbatch --wait --array "1-$shards" --nodes 1 --exclusive --job-name assay --output "$run/task-%a.log" \
    "$0" --task "$baseline" "$shards" "$run" "$@" || true
  assay merge --as-ctest --out "$out" "$run"
}

if [[ ${1:-} == --task ]]; then
  measure "${@:2}"
else
  submit "$@"
fi
