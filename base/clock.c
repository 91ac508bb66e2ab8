#include "base/clock.h"

#include <limits.h>
#include <time.h>

#include "base/alloc.h"

static int64_t read_us(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_now_us(void)
{
	return read_us(CLOCK_MONOTONIC);
}

int64_t clock_now_ms(void)
{
	return clock_now_us() / 1000;
}

int64_t clock_wall_ms(void)
{
	return read_us(CLOCK_REALTIME) / 1000;
}

char *clock_format(int64_t wall_ms)
{
	time_t seconds = wall_ms / 1000;
	struct tm t = {0};
	gmtime_r(&seconds, &t);
	return xformat("%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", t.tm_year + 1900, t.tm_mon + 1,
		       t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, (int)(wall_ms % 1000));
}

int clock_remaining_ms(int64_t deadline_ms)
{
	int64_t left = deadline_ms - clock_now_ms();
	return left < 0 ? 0 : (int)MIN_OF(left, INT_MAX);
}
