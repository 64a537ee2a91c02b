#!/usr/bin/env bash
# Launches each case of a matrix once under NVIDIA's compute-sanitizer, and fails if that reports anything.
# Usage: benchmarks/gpu/sanitize.sh [PACK [MATRIX]], after `cmake --build --preset test --target launch_once_benchmark`.
# TOOL chooses the checks; the default is "memcheck racecheck".
set -euo pipefail
pack=${1:-gpu}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
build/wavegate list --matrix "${2:-smoke}" --chip sm_90 --json |
    python3 -c 'import json, sys; print(*(case["id"] for case in json.load(sys.stdin)), sep="\n")' >"$scratch/ids"

for tool in ${TOOL:-memcheck racecheck}; do
    sanitizer=(compute-sanitizer --tool "$tool" --target-processes application-only --error-exitcode 1 --print-limit 4)
    if [[ $tool == racecheck ]]; then
        # wavegate's own routines use no shared memory, and watching them would take minutes.
        sanitizer+=(--kernel-name-exclude kns=routine_)
        # A filter that hid the kernel too would look clean, so a kernel without its barriers must be caught first.
        printf '#!/bin/sh\n[ ! -f kernel.src ] || sed -i "s/bar.sync 0;//" kernel.src\nexec nvcc "$@"\n' >"$scratch/nvcc"
        chmod +x "$scratch/nvcc"
        WAVEGATE_NVCC=$scratch/nvcc WAVEGATE_CACHE_DIR=$scratch/cache "${sanitizer[@]}" build/launch_once_benchmark gpu \
            gemm/f16/m64_n64_k256/layout=nt >"$scratch/planted" 2>&1 || true
        grep -E 'SUMMARY: [1-9]' "$scratch/planted" | sed 's/^=*/A planted race:/' || { cat "$scratch/planted" && exit 1; }
    fi
    xargs -a "$scratch/ids" -n 1 -P "$(nproc)" "${sanitizer[@]}" build/launch_once_benchmark "$pack"
done
