#include "sandbox/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"

#define PAGE_BYTES ((size_t)4096)
#define LINE_PEEK_BYTES 512

union one_descriptor {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

int socket_pair(int *ours, int *theirs, struct error *err)
{
	int pair[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_errno(err, "making a socket pair");
	fcntl(pair[0], F_SETFL, O_NONBLOCK);
	*ours = pair[0];
	*theirs = pair[1];
	return 0;
}

static ssize_t send_once(int socket, const void *data, size_t len, int fd)
{
	union one_descriptor control = {.room = {0}};
	struct iovec part = {(void *)data, len};
	struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
	if (fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return sendmsg(socket, &message, MSG_NOSIGNAL);
}

int socket_send(int socket, const void *data, size_t len, int fd, int64_t deadline_ms,
		const struct cancel *cancel, struct error *err)
{
	for (size_t done = 0; done < len;) {
		ssize_t sent =
			send_once(socket, (const char *)data + done, len - done, done ? -1 : fd);
		if (sent >= 0)
			done += (size_t)sent;
		else if (errno != EAGAIN && errno != EINTR)
			return error_set(err, ERR_UNAVAILABLE, "the VMM hung up");
		else if (wait_for_fd(socket, POLLOUT, deadline_ms, cancel, err) < 0)
			return -1;
	}
	return 0;
}

static ssize_t receive(int socket, void *data, size_t len, int flags, int64_t deadline_ms,
		       const struct cancel *cancel, struct error *err)
{
	for (;;) {
		/* Checked first, so that a peer that never stops talking still meets the deadline.
		 */
		if (clock_now_ms() > deadline_ms)
			return error_set(err, ERR_TIMEOUT, "the VMM took too long");
		ssize_t got = recv(socket, data, len, flags);
		if (got >= 0)
			return got;
		if (errno != EAGAIN && errno != EINTR)
			return error_set(err, ERR_UNAVAILABLE, "the VMM hung up");
		if (wait_for_fd(socket, POLLIN, deadline_ms, cancel, err) < 0)
			return -1;
	}
}

ssize_t socket_receive(int socket, void *data, size_t len, int64_t deadline_ms,
		       const struct cancel *cancel, struct error *err)
{
	return receive(socket, data, len, 0, deadline_ms, cancel, err);
}

int socket_receive_fd(int *out, int socket, int64_t deadline_ms, const struct cancel *cancel,
		      struct error *err)
{
	union one_descriptor control = {.room = {0}};
	char byte = 0;
	struct iovec part = {&byte, 1};
	struct msghdr message = {.msg_iov = &part,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = sizeof(control)};
	if (wait_for_fd(socket, POLLIN, deadline_ms, cancel, err) < 0)
		return -1;
	if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != 1 ||
	    control.header.cmsg_len != CMSG_LEN(sizeof(int)))
		return error_set(err, ERR_UNAVAILABLE, "the VMM hung up");
	memcpy(out, CMSG_DATA(&control.header), sizeof(*out));
	return 0;
}

int socket_receive_line(int socket, struct buf *line, int64_t deadline_ms,
			const struct cancel *cancel, struct error *err)
{
	auto_free char *chunk = xmalloc(LINE_PEEK_BYTES);
	buf_truncate(line, 0);
	for (const char *end = NULL; !end;) {
		ssize_t got =
			receive(socket, chunk, LINE_PEEK_BYTES, MSG_PEEK, deadline_ms, cancel, err);
		if (got < 0)
			return -1;
		end = memchr(chunk, '\n', (size_t)got);
		size_t len = end ? (size_t)(end - chunk) + 1 : (size_t)got;
		if (got == 0 || recv(socket, chunk, len, 0) != (ssize_t)len)
			return error_set(err, ERR_UNAVAILABLE, "the VMM hung up");
		buf_add(line, chunk, len);
		if (buf_check(line, err) < 0)
			return error_wrap(err, "a line from the VMM");
	}
	bool has_return = line->len > 1 && line->data[line->len - 2] == '\r';
	buf_truncate(line, line->len - (has_return ? 2 : 1));
	return 0;
}

int memory_file(int *out, const char *name, off_t size, struct error *err)
{
	auto_close int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0 || ftruncate(fd, size) < 0)
		return error_errno(err, "making the %s file", name);
	*out = STEAL_FD(fd);
	return 0;
}

int memory_file_seal(int fd, struct error *err)
{
	if (fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
		return error_errno(err, "sealing a file");
	return 0;
}

int unnamed_file(int *out, const char *dir, off_t size, struct error *err)
{
	auto_close int fd = open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (fd < 0 || ftruncate(fd, size) < 0)
		return error_errno(err, "creating a file in %s", dir);
	*out = STEAL_FD(fd);
	return 0;
}

int name_file(int fd, const char *path, struct error *err)
{
	auto_free char *unnamed = xformat("/proc/self/fd/%d", fd);
	if (linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
		return 0;
	return errno == EEXIST ? error_set(err, ERR_CONFLICT, "%s exists", path)
			       : error_errno(err, "%s", path);
}

int reopen(int *out, int fd, int flags, struct error *err)
{
	auto_free char *path = xformat("/proc/self/fd/%d", fd);
	int again = open(path, flags | O_CLOEXEC);
	if (again < 0)
		return error_errno(err, "reopening a file");
	*out = again;
	return 0;
}

static bool is_zero(const char *data, size_t len)
{
	return data[0] == 0 && memcmp(data, data + 1, len - 1) == 0;
}

static int visit_chunk(off_t offset, const char *chunk, size_t len, extent_visitor *visit,
		       void *context, struct error *err)
{
	for (size_t start = 0; start < len;) {
		size_t end = start;
		while (end < len && !is_zero(chunk + end, MIN_OF(PAGE_BYTES, len - end)))
			end = MIN_OF(end + PAGE_BYTES, len);
		if (end > start &&
		    visit(context, offset + (off_t)start, chunk + start, end - start, err) < 0)
			return -1;
		start = end + PAGE_BYTES;
	}
	return 0;
}

int each_extent(int fd, off_t start, off_t end, extent_visitor *visit, void *context,
		struct error *err)
{
	auto_free char *chunk = xmalloc(EXTENT_MAX_BYTES);
	for (off_t offset = start;;) {
		offset = lseek(fd, offset, SEEK_DATA);
		if (offset >= end || (offset < 0 && errno == ENXIO))
			return 0;
		size_t wanted = MIN_OF(EXTENT_MAX_BYTES, (size_t)(end - offset));
		ssize_t got = offset < 0 ? -1 : pread(fd, chunk, wanted, offset);
		if (got < 0)
			return error_errno(err, "reading a sparse file");
		if (got == 0)
			return 0;
		if (visit_chunk(offset, chunk, (size_t)got, visit, context, err) < 0)
			return -1;
		offset += got;
	}
}

int write_at(int fd, const void *data, size_t len, off_t offset, struct error *err)
{
	for (size_t done = 0; done < len;) {
		ssize_t written =
			pwrite(fd, (const char *)data + done, len - done, offset + (off_t)done);
		if (written < 0)
			return error_errno(err, "writing");
		done += (size_t)written;
	}
	return 0;
}

struct destination {
	int fd;
	off_t shift;
};

static int copy_extent(void *context, off_t offset, const char *data, size_t len, struct error *err)
{
	const struct destination *to = context;
	return write_at(to->fd, data, len, offset + to->shift, err);
}

int copy_sparse(int from, off_t start, off_t end, int to, off_t offset, struct error *err)
{
	return each_extent(from, start, end, copy_extent, &(struct destination){to, offset - start},
			   err);
}

void describe_file(struct buf *text, const struct stat *status)
{
	/* To the millisecond, since a seal keeps a mark below that, which changes each hour. */
	buf_printf(text, "file %llu %lld %lld.%ld\n", (unsigned long long)status->st_ino,
		   (long long)status->st_size, (long long)status->st_mtim.tv_sec,
		   status->st_mtim.tv_nsec / 1000000);
}

off_t file_size(int fd)
{
	struct stat status;
	return fstat(fd, &status) < 0 ? 0 : status.st_size;
}
