#include "sandbox/backend/firecracker_api.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/clock.h"
#include "base/text.h"
#include "sandbox/backend/vmm_layout.h"
#include "sandbox/descriptors.h"

#define MAX_MESSAGE_BYTES (16 * KIB)
#define FIRST_RETRY_MS 1
#define LONGEST_RETRY_MS 32

DEFINE_CLEANUP(CURL *, curl_easy_cleanup)
DEFINE_CLEANUP(CURLM *, curl_multi_cleanup)
DEFINE_CLEANUP(struct curl_slist *, curl_slist_free_all)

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
	for (int delay_ms = FIRST_RETRY_MS;;) {
		auto_close int fd = try_to_connect(vm, VMM_API_SOCKET);
		if (fd >= 0)
			return 0;
		if (wait_to_retry(vm, plan, &delay_ms, err) < 0)
			return error_wrap(err, "connecting to Firecracker");
	}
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

static size_t keep_reply(char *data, size_t size, size_t count, void *context)
{
	struct buf *reply = context;
	buf_add(reply, data, count);
	return reply->overflowed ? 0 : count;
}

static int perform(CURL *request, const struct vm_plan *plan, struct error *err)
{
	CLEANUP(curl_multi_cleanup) CURLM *transfers = curl_multi_init();
	struct curl_waitfd cancelled = {.fd = cancel_fd(plan->cancel), .events = CURL_WAIT_POLLIN};
	int running = 0;
	curl_multi_add_handle(transfers, request);
	while (curl_multi_perform(transfers, &running) == CURLM_OK && running &&
	       !cancel_requested(plan->cancel))
		curl_multi_wait(transfers, &cancelled, 1, INT_MAX, NULL);
	const CURLMsg *end = curl_multi_info_read(transfers, &running);
	CURLcode code = end ? end->data.result : CURLE_ABORTED_BY_CALLBACK;
	curl_multi_remove_handle(transfers, request);
	if (code == CURLE_OK)
		return 0;
	return error_set(err,
			 code == CURLE_ABORTED_BY_CALLBACK  ? ERR_CANCELLED
			 : code == CURLE_OPERATION_TIMEDOUT ? ERR_TIMEOUT
							    : ERR_UNAVAILABLE,
			 "%s", curl_easy_strerror(code));
}

/* Gives the caller the answer, which is NULL unless it is JSON. */
static int exchange(json_t **answer, struct vm *vm, const struct vm_plan *plan, const char *method,
		    const char *path, json_t *body, struct error *err)
{
	auto_free char *text = json_dumps(body, JSON_COMPACT);
	json_decref(body);
	auto_close int entry = open_entry(vm, VMM_API_SOCKET, S_IFSOCK);
	auto_free char *socket_path = xformat("/proc/self/fd/%d", entry);
	auto_free char *url = xformat("http://localhost%s", path);
	auto_buf struct buf reply = BUF_INIT(MAX_MESSAGE_BYTES);
	CLEANUP(curl_slist_free_all)
	struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
	CLEANUP(curl_easy_cleanup) CURL *request = curl_easy_init();
	curl_easy_setopt(request, CURLOPT_URL, url);
	curl_easy_setopt(request, CURLOPT_UNIX_SOCKET_PATH, socket_path);
	curl_easy_setopt(request, CURLOPT_PROXY, "");
	curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(request, CURLOPT_TIMEOUT_MS,
			 (long)MAX_OF(plan->deadline_ms - clock_now_ms(), 1));
	curl_easy_setopt(request, CURLOPT_CUSTOMREQUEST, method);
	curl_easy_setopt(request, CURLOPT_HTTPHEADER, headers);
	if (text)
		curl_easy_setopt(request, CURLOPT_POSTFIELDS, text);
	curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, keep_reply);
	curl_easy_setopt(request, CURLOPT_WRITEDATA, &reply);
	if (perform(request, plan, err) < 0)
		return error_wrap(err, "%s %s", method, path);
	long status = 0;
	curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &status);
	*answer = json_loads(buf_text(&reply), 0, NULL);
	if (status / 100 == 2)
		return 0;
	auto_free char *reason =
		text_printable(json_text_or(*answer, "fault_message", "no reason was given"));
	return error_set(err, ERR_SYSTEM, "Firecracker refused %s %s: %s", method, path, reason);
}

int firecracker_call(struct vm *vm, const struct vm_plan *plan, const char *method,
		     const char *path, json_t *body, struct error *err)
{
	auto_json json_t *answer = NULL;
	return exchange(&answer, vm, plan, method, path, body, err);
}

int firecracker_read_version(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	auto_json json_t *answer = NULL;
	if (exchange(&answer, vm, plan, "GET", "/version", NULL, err) < 0)
		return -1;
	vm->version = text_printable(json_text_or(answer, "firecracker_version", "0"));
	return 0;
}
