#!/bin/sh
# Process 1 of the emulated machine, which has KVM and cgroup v2. The suites run as a service would:
# not as root, in a delegated cgroup. Its arguments are the tests.
set -eu
trap 'reboot -f' EXIT
export PATH=/usr/bin:/usr/local/bin CI=true
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t cgroup2 cgroup /sys/fs/cgroup
ip link set lo up
echo '+cpu +memory +pids' >/sys/fs/cgroup/cgroup.subtree_control
chown root:root / /usr /usr/local /usr/local/bin /build/bulkhead-jail
chmod 755 / /usr /usr/local /usr/local/bin
chmod 1777 /tmp /build/test-guests
chown -R service:service /repository
chown root:service /dev/kvm /build/bulkhead-jail
chmod 660 /dev/kvm
chmod 4750 /build/bulkhead-jail

suite() {
	echo "== $1"
	shift
	su service -c "exec /kvm_suite.sh /build /repository $*"
}

# Alone in its cgroup, as under systemd with Delegate=yes.
delegated() {
	cgroup=$(mktemp -d /sys/fs/cgroup/service-XXXXXX)
	chown -R service:service "$cgroup"
	TEST_SANDBOX_BACKEND=$1 TEST_SANDBOX_ACCEL=kvm TEST_SANDBOX_CGROUP=required sh -c \
		"echo 0 >$cgroup/cgroup.procs; exec su service -c 'exec /build/kvm/test_sandbox_confinement $2'"
}

# helper_refuses USER ARGUMENTS MESSAGE
helper_refuses() {
	said=$(su "$1" -c "exec /build/bulkhead-jail $2" 2>&1) && return 1
	echo "the helper refuses: $said"
	echo "$said" | grep -q "$3"
}

chosen() {
	echo "$SUITES" | grep -q "$1"
}

if chosen qemu; then
	suite "QEMU on KVM" qemu "$@"
	delegated qemu ""
fi
if [ -e /usr/local/bin/firecracker ]; then
	chown root:root /usr/local/bin/*
	chmod 755 /usr/local/bin/*
	firecracker --version
fi
if chosen firecracker; then
	suite "Firecracker in our own confinement" firecracker "$@"
	delegated firecracker ""
fi
if chosen jailer; then
	export TEST_JAIL_HELPER=/build/bulkhead-jail
	chmod 600 /dev/kvm
	suite "Firecracker under its jailer" firecracker "$@"
	delegated firecracker 'a_real_vmm*'
	helper_refuses stranger 1 'Permission denied'
	helper_refuses service '' 'only the Bulkhead service'
	helper_refuses service '1 5</etc' 'not a regular file'
	chmod g+w /usr/local/bin
	helper_refuses service 1 'writable by nobody else'
fi
echo "ALL SUITES PASSED"
