#include "sandbox/backend/machine.h"

#include <cpuid.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <time.h>
#include <x86intrin.h>

#include "base/alloc.h"
#include "base/clock.h"

#define LEAF_FEATURES 1
#define LEAF_MORE_FEATURES 7
#define LEAF_EXTENDED_FEATURES 0x80000001
#define HAS_VMX (1U << 5)
#define HAS_SVM (1U << 2)
#define CALIBRATION_NS 50000000

struct leaf {
	unsigned a, b, c, d;
};

static struct leaf read_leaf(unsigned number)
{
	struct leaf leaf = {0};
	__get_cpuid_count(number, 0, &leaf.a, &leaf.b, &leaf.c, &leaf.d);
	return leaf;
}

int machine_check_kvm(bool needs_device, struct error *err)
{
	/* A paravirtual KVM opens like a real one, and then hangs an ordinary guest. */
	if (!(read_leaf(LEAF_FEATURES).c & HAS_VMX) &&
	    !(read_leaf(LEAF_EXTENDED_FEATURES).c & HAS_SVM))
		return error_set(err, ERR_UNAVAILABLE, "the processor shows neither vmx nor svm");
	auto_close int fd = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	if (fd < 0 && needs_device)
		return error_errno(err, "/dev/kvm");
	return 0;
}

void machine_describe(struct buf *text)
{
	static const unsigned leaves[] = {0, LEAF_FEATURES, LEAF_MORE_FEATURES,
					  LEAF_EXTENDED_FEATURES};
	for (size_t i = 0; i < COUNT_OF(leaves); i++) {
		struct leaf leaf = read_leaf(leaves[i]);
		if (leaves[i] == LEAF_FEATURES)
			leaf.b = 0; /* holds the number of the core that we run on */
		buf_printf(text, "cpu %x %x %x %x\n", leaf.a, leaf.b, leaf.c, leaf.d);
	}
	struct utsname system;
	if (uname(&system) == 0)
		buf_printf(text, "kernel %s %s\n", system.release, system.version);
}

struct tick {
	uint64_t cycles;
	int64_t us;
};

/* Of several readings, the one least disturbed by the scheduler. */
static struct tick read_clocks(void)
{
	struct tick best = {0};
	uint64_t shortest = UINT64_MAX;
	for (int i = 0; i < 8; i++) {
		uint64_t before = __rdtsc();
		int64_t us = clock_now_us();
		uint64_t span = __rdtsc() - before;
		if (span < shortest) {
			shortest = span;
			best = (struct tick){before, us};
		}
	}
	return best;
}

static uint64_t measure_tsc_khz(void)
{
	struct tick start = read_clocks();
	nanosleep(&(struct timespec){.tv_nsec = CALIBRATION_NS}, NULL);
	struct tick end = read_clocks();
	return (end.cycles - start.cycles) * 1000 / (uint64_t)MAX_OF(end.us - start.us, 1);
}

char *machine_qemu_arguments(bool kvm)
{
	if (kvm)
		return xstrdup("reboot=t no_timer_check");
	/* An emulated guest often hangs while calibrating its clock, so it is told the host's rate.
	 * It does not speculate, so the mitigations would only slow it. */
	return xformat("reboot=t no_timer_check tsc=reliable tsc_early_khz=%llu mitigations=off",
		       (unsigned long long)measure_tsc_khz());
}
