#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET...]]
# Runs libFuzzer under the sanitizers, for ten minutes on each target. What it finds is left in build-fuzz/found;
# once that is mended, move the file into tests/fuzz/cases/TARGET.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(model detection recipe labels import picture)

scripts/install-packages.sh build test fuzz
[[ -f build-fuzz/build.ninja ]] || CXX=clang++ meson setup build-fuzz -Dtests=enabled -Doptimization=1 \
    -Db_sanitize=address,undefined -Db_lundef=false \
    -Dcpp_args='-gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
meson compile -C build-fuzz fuzzer

cd build-fuzz
mkdir -p found "${targets[@]/#/corpus/}"
printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -I{} sh -c "FCTF_FUZZ_TARGET={} tests/fuzzer \
    -max_total_time=$seconds -max_len=16384 -timeout=20 -rss_limit_mb=4096 -artifact_prefix=found/{}- corpus/{} 2>{}.log" ||
    status=$?
grep -E '^(Done|SUMMARY|artifact)' "${targets[@]/%/.log}"
exit "${status:-0}"
