/* Descriptor chores that the backends share. Every new descriptor is close-on-exec. */
#pragma once
#include <sys/stat.h>

#include "base/buf.h"
#include "base/cancel.h"

/* Ours is non-blocking. */
MUST_CHECK int socket_pair(int *ours, int *theirs, struct error *err);
/* Sends everything over a non-blocking socket, and `fd` with it unless that is -1. A closed socket
 * is ERR_UNAVAILABLE, here and below. */
MUST_CHECK int socket_send(int socket, const void *data, size_t len, int fd, int64_t deadline_ms,
			   const struct cancel *cancel, struct error *err);
/* Gives the number of bytes, or 0 at the end. */
MUST_CHECK ssize_t socket_receive(int socket, void *data, size_t len, int64_t deadline_ms,
				  const struct cancel *cancel, struct error *err);
MUST_CHECK int socket_receive_fd(int *out, int socket, int64_t deadline_ms,
				 const struct cancel *cancel, struct error *err);
/* Replaces `line` with the next one, without its ending, and reads nothing beyond it. */
MUST_CHECK int socket_receive_line(int socket, struct buf *line, int64_t deadline_ms,
				   const struct cancel *cancel, struct error *err);

/* A file of zeros in memory. */
MUST_CHECK int memory_file(int *out, const char *name, off_t size, struct error *err);
/* From now on nobody can change it, through any descriptor. */
MUST_CHECK int memory_file_seal(int fd, struct error *err);
/* A file of zeros on the disk that holds `dir`. It has no name, so nothing is left of it however
 * the process ends, until name_file gives it one. An existing `path` is ERR_CONFLICT. */
MUST_CHECK int unnamed_file(int *out, const char *dir, off_t size, struct error *err);
MUST_CHECK int name_file(int fd, const char *path, struct error *err);
/* Another descriptor of the same file, with its own offset. */
MUST_CHECK int reopen(int *out, int fd, int flags, struct error *err);

typedef int extent_visitor(void *context, off_t offset, const char *data, size_t len,
			   struct error *err);
#define EXTENT_MAX_BYTES MIB
/* Visits, in order, the runs of pages in [start, end) that are not all zeros. */
MUST_CHECK int each_extent(int fd, off_t start, off_t end, extent_visitor *visit, void *context,
			   struct error *err);
MUST_CHECK int write_at(int fd, const void *data, size_t len, off_t offset, struct error *err);
/* Copies [start, end) of `from` to `offset` of `to`, which must hold zeros there. */
MUST_CHECK int copy_sparse(int from, off_t start, off_t end, int to, off_t offset,
			   struct error *err);
/* Appends what tells this version of a file from any other. */
void describe_file(struct buf *text, const struct stat *status);
/* 0 if it cannot be found. */
off_t file_size(int fd);
