#include "base/seal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

#include "base/alloc.h"
#include "base/buf.h"

#define CHUNK_BYTES (64 * KIB)
#define TRUSTED_SECONDS 3600
/* A check leaves its mark in the file's time, below the millisecond, where any write undoes it. */
#define MARK_RANGE 1000000

/* Chunks of zeroes count for nothing, so that a hole equals its copy. */
static int sum_content(uint64_t *sum, int fd, off_t size)
{
	auto_free char *chunk = xmalloc(CHUNK_BYTES);
	*sum = (uint64_t)size;
	for (off_t at = 0; (at = lseek(fd, at, SEEK_DATA)) >= 0 && at < size; at += CHUNK_BYTES) {
		at -= at % (off_t)CHUNK_BYTES;
		size_t len = MIN_OF(CHUNK_BYTES, (size_t)(size - at));
		if (pread(fd, chunk, len, at) != (ssize_t)len)
			return -1;
		if (chunk[0] || memcmp(chunk, chunk + 1, len - 1) != 0)
			*sum += XXH3_64bits_withSeed(chunk, len, (uint64_t)at);
	}
	return lseek(fd, 0, SEEK_SET) < 0 ? -1 : 0;
}

static char *seal_for(int fd, off_t size)
{
	uint64_t sum = 0;
	return sum_content(&sum, fd, size) < 0
		       ? NULL
		       : xformat(SEAL_START "%0*" PRIx64 "\n",
				 SEAL_BYTES - (int)strlen(SEAL_START "\n"), sum);
}

static long mark_for(const char *seal, off_t size)
{
	uint64_t period = (uint64_t)(time(NULL) / TRUSTED_SECONDS);
	return 1 + (long)((XXH3_64bits_withSeed(seal, SEAL_BYTES, period) + (uint64_t)size) %
			  (MARK_RANGE - 1));
}

static void set_mark(int fd, struct timespec when, long mark)
{
	when.tv_nsec += mark - when.tv_nsec % MARK_RANGE;
	futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, when});
}

int seal_append(int fd, struct error *err)
{
	struct stat status;
	auto_free char *seal = fstat(fd, &status) == 0 ? seal_for(fd, status.st_size) : NULL;
	errno = seal ? ENOSPC : errno; /* for a short write */
	if (!seal || pwrite(fd, seal, SEAL_BYTES, status.st_size) != SEAL_BYTES)
		return error_errno(err, "sealing a file of the cache");
	set_mark(fd, status.st_mtim, mark_for(seal, status.st_size));
	return 0;
}

bool seal_holds(int fd)
{
	struct stat status;
	auto_free char *stored = xmalloc(SEAL_BYTES);
	if (fstat(fd, &status) < 0 || status.st_size < SEAL_BYTES ||
	    pread(fd, stored, SEAL_BYTES, status.st_size - SEAL_BYTES) != SEAL_BYTES)
		return false;
	long mark = mark_for(stored, status.st_size - SEAL_BYTES);
	if (status.st_mtim.tv_nsec % MARK_RANGE == mark)
		return true;
	auto_free char *seal = seal_for(fd, status.st_size - SEAL_BYTES);
	if (!seal || memcmp(seal, stored, SEAL_BYTES) != 0)
		return false;
	set_mark(fd, status.st_mtim, mark);
	return true;
}

bool seal_holds_at(const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	return fd >= 0 && seal_holds(fd);
}

void seal_touch(int fd)
{
	struct stat status;
	struct timespec now;
	if (fstat(fd, &status) == 0 && clock_gettime(CLOCK_REALTIME, &now) == 0)
		set_mark(fd, now, status.st_mtim.tv_nsec % MARK_RANGE);
}
