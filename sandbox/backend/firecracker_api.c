#include "sandbox/backend/firecracker_api.h"

#include <fcntl.h>
#include <poll.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/clock.h"
#include "base/text.h"
#include "sandbox/backend/vmm_layout.h"
#include "sandbox/descriptors.h"

#define MAX_MESSAGE_BYTES (16 * KIB)
#define LENGTH_HEADER "Content-Length: "
#define FIRST_RETRY_MS 1
#define LONGEST_RETRY_MS 32

/* Follows no link, and gives -1 unless the entry is of this type. */
static int open_entry(const struct vm *vm, const char *name, mode_t type)
{
	auto_close int entry = openat(vm->exchange, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	return fstat(entry, &status) == 0 && (status.st_mode & S_IFMT) == type ? STEAL_FD(entry)
									       : -1;
}

int firecracker_open_output(int *out, const struct vm *vm, const char *name, struct error *err)
{
	auto_close int entry = open_entry(vm, name, S_IFREG);
	if (entry < 0)
		return error_set(err, ERR_SYSTEM, "Firecracker wrote no %s file", name);
	return reopen(out, entry, O_RDONLY, err);
}

static int try_to_connect(const struct vm *vm, const char *name)
{
	auto_close int entry = open_entry(vm, name, S_IFSOCK);
	auto_close int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", entry);
	return entry >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0
		       ? STEAL_FD(fd)
		       : -1;
}

static int wait_to_retry(const struct vm *vm, const struct vm_plan *plan, int *delay_ms,
			 struct error *err)
{
	if (clock_now_ms() >= plan->deadline_ms)
		return error_set(err, ERR_TIMEOUT, "nothing answered in time");
	if (wait_for_fd(child_fd(vm->child), POLLIN, clock_now_ms() + *delay_ms, plan->cancel,
			err) == 0)
		return error_set(err, ERR_UNAVAILABLE, "Firecracker has ended");
	if (err->kind != ERR_TIMEOUT)
		return -1;
	error_clear(err);
	*delay_ms = MIN_OF(*delay_ms + 1, LONGEST_RETRY_MS);
	return 0;
}

int firecracker_connect(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	for (int delay_ms = FIRST_RETRY_MS; (vm->control = try_to_connect(vm, VMM_API_SOCKET)) < 0;)
		if (wait_to_retry(vm, plan, &delay_ms, err) < 0)
			return error_wrap(err, "connecting to Firecracker");
	return 0;
}

int firecracker_dial_guest(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	auto_free char *request = xformat("CONNECT %d\n", FRAME_VSOCK_PORT);
	auto_buf struct buf reply = BUF_INIT(KIB);
	for (int delay_ms = FIRST_RETRY_MS;;) {
		/* Firecracker hangs up while the guest has no listener. */
		auto_close int fd = try_to_connect(vm, FIRECRACKER_VSOCK);
		if (socket_send(fd, request, strlen(request), -1, plan->deadline_ms, plan->cancel,
				err) == 0 &&
		    socket_receive_line(fd, &reply, plan->deadline_ms, plan->cancel, err) == 0 &&
		    text_starts_with(buf_text(&reply), "OK ")) {
			vm->channel = STEAL_FD(fd);
			return 0;
		}
		error_clear(err);
		if (wait_to_retry(vm, plan, &delay_ms, err) < 0)
			return error_wrap(err, "connecting to the guest");
	}
}

static int receive_reply(const struct vm *vm, const struct vm_plan *plan, bool *succeeded,
			 struct buf *body, struct error *err)
{
	auto_buf struct buf line = BUF_INIT(KIB);
	int64_t length = 0;
	for (bool first = true; first || line.len > 0; first = false) {
		if (socket_receive_line(vm->control, &line, plan->deadline_ms, plan->cancel, err) <
		    0)
			return -1;
		if (first)
			*succeeded = text_starts_with(buf_text(&line), "HTTP/1.1 2");
		if (strncasecmp(buf_text(&line), LENGTH_HEADER, strlen(LENGTH_HEADER)) == 0)
			text_to_int(line.data + strlen(LENGTH_HEADER), &length);
	}
	if (length < 0 || length > (int64_t)MAX_MESSAGE_BYTES)
		return error_set(err, ERR_LIMIT, "Firecracker's reply is too long");
	char *next = length > 0 ? buf_extend(body, (size_t)length) : NULL;
	for (ssize_t got = 0; length > 0; next += got, length -= got) {
		got = socket_receive(vm->control, next, (size_t)length, plan->deadline_ms,
				     plan->cancel, err);
		if (got <= 0)
			return got < 0 ? -1
				       : error_set(err, ERR_UNAVAILABLE, "Firecracker hung up");
	}
	return 0;
}

int firecracker_call(struct vm *vm, const struct vm_plan *plan, const char *method,
		     const char *path, json_t *body, struct error *err)
{
	auto_free char *text = json_dumps(body, JSON_COMPACT);
	json_decref(body);
	auto_free char *request =
		xformat("%s %s HTTP/1.1\r\nContent-Type: application/json\r\n" LENGTH_HEADER
			"%zu\r\n\r\n%s",
			method, path, strlen(text), text);
	auto_buf struct buf reply = BUF_INIT(MAX_MESSAGE_BYTES);
	bool succeeded = false;
	if (socket_send(vm->control, request, strlen(request), -1, plan->deadline_ms, plan->cancel,
			err) < 0 ||
	    receive_reply(vm, plan, &succeeded, &reply, err) < 0)
		return error_wrap(err, "%s %s", method, path);
	if (succeeded)
		return 0;
	auto_json json_t *fault = json_loads(buf_text(&reply), 0, NULL);
	auto_free char *reason =
		text_printable(json_text_or(fault, "fault_message", "no reason was given"));
	return error_set(err, ERR_SYSTEM, "Firecracker refused %s %s: %s", method, path, reason);
}
