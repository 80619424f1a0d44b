#!/bin/bash
# Counts the instructions that the kernels take on arm64, in NEON and in plain Go. It needs qemu-user.
# An emulator's times say nothing about a real processor, but it runs the same instructions.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
GOARCH=arm64 CGO_ENABLED=0 go test -c -o "$scratch/kernels" ./estimators/internal/kernel

# The address ranges of the kernels and of the math package, which the plain ones call.
ranges=$(go tool nm -size "$scratch/kernels" |
	awk '$3 ~ /[Tt]/ && $4 ~ /internal\/kernel\.|^math\./ && $4 !~ /random|Benchmark|\.init/ { print "0x" $1 "+" $2 }' |
	paste -sd,)

# QEMU logs each instruction in those ranges. Version 8.1 renamed the flag.
step=-singlestep
if qemu-aarch64 -h | grep -q one-insn-per-tb; then step=-one-insn-per-tb; fi
repetitions=100
per_call() {
	local total
	total=$(qemu-aarch64 "$step" -d exec,nochain -dfilter "$ranges" "$scratch/kernels" \
		-test.run '^$' -test.bench "Kernels/^$1\$" -test.benchtime "${repetitions}x" 2>&1 | grep -c '^Trace')
	echo $((total / repetitions))
}

echo '| kernel | NEON | plain Go |'
echo '|---|--:|--:|'
for kernel in EStep Combine Dots Logistic LogChance; do
	echo "| $kernel | $(per_call "$kernel\$/fastest") | $(per_call "$kernel\$/plain") |"
done
