#pragma once
#include <stdint.h>

#define MS_A_SECOND 1000

/* Monotonic, for durations and deadlines. */
int64_t clock_now_us(void);
int64_t clock_now_ms(void);
/* Since the Unix epoch, for what is stored or shown. */
int64_t clock_wall_ms(void);
/* RFC 3339 in UTC, with milliseconds. The caller frees it. */
char *clock_format(int64_t wall_ms);
/* What poll() should wait for a monotonic deadline: 0 once it has passed. */
int clock_remaining_ms(int64_t deadline_ms);
