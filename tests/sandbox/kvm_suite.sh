#!/bin/sh
# Runs the sandbox's tests and one whole review on KVM: kvm_suite.sh BUILD REPOSITORY BACKEND [TESTS]
# TESTS is a list of PROGRAM[:PATTERN]. The review's report is printed on one line, for kvm.py.
set -eu
build=$1
repository=$2
export TEST_SANDBOX_BACKEND="$3" TEST_SANDBOX_ACCEL=kvm
shift 3

for test in "$@"; do
	case $test in
	sandbox_firecracker:*) [ "$TEST_SANDBOX_BACKEND" = qemu ] || "$build/kvm/test_${test%%:*}" "${test#*:}" ;;
	*:*) "$build/kvm/test_${test%%:*}" "${test#*:}" ;;
	*) "$build/kvm/test_$test" ;;
	esac
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
{
	echo "cache_dir: $work/cache"
	echo "sandbox:"
	echo "  memory_mib: 256"
	[ -z "${TEST_FIRECRACKER:-}" ] || echo "  firecracker: $TEST_FIRECRACKER"
	[ -z "${TEST_JAIL_HELPER:-}" ] || echo "  jail_helper: $TEST_JAIL_HELPER"
} >"$work/settings.yml"
# With Firecracker at hand, `auto` must choose it.
[ "$TEST_SANDBOX_BACKEND" = qemu ] && choice=qemu || choice=auto
"$build/bulkhead" review --repo "$repository" --base main --config "$work/settings.yml" \
	--sandbox "$choice" --format json >"$work/report" || true
echo "REPORT $TEST_SANDBOX_BACKEND $(tr -d '\n' <"$work/report")"
