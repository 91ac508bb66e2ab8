/* Files and folders. Errors name the path; every descriptor is close-on-exec. */
#pragma once
#include <sys/types.h>

#include "base/buf.h"
#include "base/vec.h"

MUST_CHECK int fd_write_all(int fd, const void *data, size_t len, struct error *err);
/* A short file is ERR_INPUT. */
MUST_CHECK int fd_read_exactly(int fd, void *data, size_t len, struct error *err);

/* Appends the file to `content`. ERR_NOT_FOUND when it is absent. */
MUST_CHECK int file_read(struct buf *content, const char *path, struct error *err);
/* After a crash the file holds either all of the old content or all of the new. */
MUST_CHECK int file_replace(const char *path, const void *data, size_t len, mode_t mode,
			    struct error *err);
/* Makes a new or renamed entry at `path` durable. */
MUST_CHECK int file_sync_parent(const char *path, struct error *err);

/* Creates missing parents too. */
MUST_CHECK int dir_create(const char *path, mode_t mode, struct error *err);
/* Appends the entries' names, sorted, without "." and "..". */
MUST_CHECK int dir_list(strings *names, const char *path, struct error *err);
/* Removes a file or a whole folder, following no link. An absent one is no error. */
MUST_CHECK int path_remove(const char *path, struct error *err);

struct disk_space {
	int64_t free_bytes, total_bytes;
};

/* Of the file system that holds `path`; zeroes when that is absent. */
struct disk_space disk_space_at(const char *path);
