#include "git/supervise.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/seal.h"
#include "base/text.h"

#define MAX_ERROR_BYTES 1000
#define MAX_RETRY_AFTER_MS ((int64_t)3600 * 1000)

/* The worker's descriptors in the order of enum git_worker_fd. */
typedef VEC(int) descriptors;

static void descriptors_release(descriptors *fds)
{
	vec_each (fd, fds)
		close_fd(fd);
	vec_release(fds);
}

static int *descriptor(const descriptors *fds, enum git_worker_fd which)
{
	return &fds->items[which - LAUNCHER_FIRST_FD];
}

static json_t *describe_remote(const struct git_origin *remote, const char *mirror)
{
	return json_pack("{ss ss* ss* ss* ss* ss* ss* ss* ss* ss* ss* ss}", "url", remote->url,
			 "layer_below", remote->layer_below, "base_id", remote->base_id, "user",
			 remote->user, "target_branch", remote->target_branch, "head_ref",
			 remote->head_ref, "head_id", remote->head_id, "target_id",
			 remote->target_id, "proxy", remote->proxy, "no_proxy", remote->no_proxy,
			 "ca_file", remote->ca_file, "mirror", mirror);
}

/* In hex, since a folder or a revision need not be UTF-8. */
static json_t *describe_local(const struct git_local *local)
{
	const char *const keys[] = {"path", "base", "head", "index_file", "home", "config_home"};
	/* While it runs a commit's hooks, git names the index that it will commit. */
	const char *named_index = getenv("GIT_INDEX_FILE");
	auto_free char *index_file = named_index ? realpath(named_index, NULL) : NULL;
	const char *const values[] = {local->path, local->base,    local->head,
				      index_file,  getenv("HOME"), getenv("XDG_CONFIG_HOME")};
	json_t *object = json_pack("{si}", "pending", local->pending);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		auto_free char *hex = values[i] ? hex_encode(values[i], strlen(values[i])) : NULL;
		json_set_text(object, keys[i], hex);
	}
	return object;
}

static int write_job(struct buf *text, const struct git_request *request,
		     const struct cache_claim *claim, struct error *err)
{
	auto_free char *mirror = xformat("%s/mirror", claim->repository_dir);
	if (request->remote && dir_create(mirror, 0700, err) < 0)
		return -1;
	auto_json json_t *job =
		json_pack("{so sb sb sI so}", "limits", git_limits_to_settings(&request->limits),
			  "all", request->all, "binaries", request->binaries, "cached_packs",
			  (json_int_t)claim->pack_names.len, request->remote ? "remote" : "local",
			  request->remote ? describe_remote(request->remote, mirror)
					  : describe_local(request->local));
	if (!job)
		return error_set(err, ERR_INPUT, "the repository's address is not valid UTF-8");
	buf_add_json(text, job);
	return buf_check(text, err);
}

/* Adds one end of a socket that already holds `data`, and keeps the other in *ours. */
static int add_filled_socket(descriptors *fds, int *ours, const char *data, size_t len,
			     struct error *err)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "connecting to the git worker");
	*ours = ends[0];
	vec_push(fds, ends[1]);
	if (fd_write_all(*ours, data, len, err) < 0)
		return -1;
	shutdown(*ours, SHUT_WR);
	return 0;
}

/* New files are read-only, or a VMM of our own user could reopen the one it was lent to write. */
static int add_file(descriptors *fds, const struct cache_claim *claim, const char *name, int flags,
		    struct error *err)
{
	int fd = openat(claim->scan_lock, name, flags | O_CLOEXEC | O_NOFOLLOW, 0444);
	if (fd < 0)
		return error_errno(err, "opening %s/%s", claim->scan_dir, name);
	vec_push(fds, fd);
	return 0;
}

static int open_descriptors(descriptors *fds, int *control, const struct git_request *request,
			    const struct cache_claim *claim, struct error *err)
{
	const char *token = request->remote && request->remote->token ? request->remote->token : "";
	if (strlen(token) > GIT_MAX_TOKEN_BYTES)
		return error_set(err, ERR_INPUT, "the token is too long");
	auto_secret_buf struct buf job = BUF_INIT(GIT_MAX_MESSAGE_BYTES);
	auto_close int token_end = -1;
	if (write_job(&job, request, claim, err) < 0 ||
	    add_filled_socket(fds, control, job.data, job.len, err) < 0 ||
	    add_filled_socket(fds, &token_end, token, strlen(token), err) < 0 ||
	    add_file(fds, claim, "pack", O_RDWR | O_CREAT | O_EXCL, err) < 0 ||
	    add_file(fds, claim, "delta.part", O_RDWR | O_CREAT | O_EXCL, err) < 0)
		return -1;
	vec_each (name, &claim->pack_names)
		if (add_file(fds, claim, *name, O_RDONLY, err) < 0)
			return -1;
	return 0;
}

static int read_reply(struct buf *text, int control, int64_t deadline_ms,
		      const struct cancel *cancel, struct error *err)
{
	for (;;) {
		if (wait_for_fd(control, POLLIN, deadline_ms, cancel, err) < 0)
			return -1;
		size_t len = text->len;
		char *room = buf_extend(text, KIB);
		if (!room)
			return error_set(err, ERR_INPUT, "the git worker's reply is too long");
		ssize_t got = read(control, room, KIB);
		buf_truncate(text, len + (got > 0 ? (size_t)got : 0));
		if (got == 0 || (got < 0 && errno != EINTR))
			return 0;
	}
}

static int explain_death(int status, struct error *err)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	if (signal == SIGABRT)
		return error_set(err, ERR_LIMIT,
				 "the git worker aborted, as it does past limits.git_memory_mb");
	if (signal)
		return error_set(err, ERR_SYSTEM, "the git worker died of signal %d", signal);
	return error_set(err, ERR_SYSTEM, "the git worker ended with status %d",
			 WEXITSTATUS(status));
}

static int adopt_error(const json_t *reply, struct error *err)
{
	int64_t kind = json_int(reply, "kind");
	const char *message = json_text(reply, "error");
	auto_buf struct buf printable = BUF_INIT(GIT_MAX_MESSAGE_BYTES);
	buf_add_printable(&printable, message,
			  utf8_prefix(message, strlen(message), MAX_ERROR_BYTES));
	bool is_known = kind > ERR_NONE && kind < ERR_SYSTEM && kind != ERR_CANCELLED;
	error_record(err, is_known ? (enum error_kind)kind : ERR_SYSTEM, "%s",
		     buf_text(&printable));
	err->retry_after_ms =
		MAX_OF(0, MIN_OF(json_int(reply, "retry_after_ms"), MAX_RETRY_AFTER_MS));
	return -1;
}

static int await_reply(json_t **out, struct child *child, int control,
		       const struct git_request *request, struct error *err)
{
	int64_t deadline_ms = clock_now_ms() + request->limits.timeout_ms;
	auto_buf struct buf text = BUF_INIT(GIT_MAX_MESSAGE_BYTES);
	int status = 0;
	if (read_reply(&text, control, deadline_ms, request->cancel, err) < 0 ||
	    child_wait(child, deadline_ms, request->cancel, &status, err) < 0)
		return err->kind == ERR_TIMEOUT
			       ? error_wrap(err, "reading the repository within limits.git_seconds")
			       : -1;
	if (status != 0)
		return explain_death(status, err);
	auto_json json_t *reply = NULL;
	if (json_parse(&reply, buf_text(&text), text.len, err) < 0)
		return error_wrap(err, "the git worker's reply");
	if (json_text(reply, "error"))
		return adopt_error(reply, err);
	*out = STEAL(reply);
	return 0;
}

int supervise_worker(json_t **reply, struct launcher *launcher, const struct git_request *request,
		     const struct cache_claim *claim, struct error *err)
{
	__attribute__((cleanup(descriptors_release))) descriptors fds = {0};
	auto_close int control = -1;
	CLEANUP(child_free) struct child *child = NULL;
	if (open_descriptors(&fds, &control, request, claim, err) < 0)
		return -1;
	struct spawn_request spawn = {
		.role = GIT_WORKER_ROLE, .fds = fds.items, .fd_count = fds.len};
	if (launcher_spawn(launcher, &spawn, &child, err) < 0)
		return error_wrap(err, "starting the git worker");
	close_fd(descriptor(&fds, GIT_FD_CONTROL));
	auto_json json_t *answer = NULL;
	if (await_reply(&answer, child, control, request, err) < 0)
		return -1;
	if (json_int(answer, "cached_pack") < 0 &&
	    seal_append(*descriptor(&fds, GIT_FD_NEW_PACK), err) < 0)
		return -1;
	/* After a power cut, a pack with a good header and lost blobs would hide code. */
	if (fdatasync(*descriptor(&fds, GIT_FD_NEW_PACK)) < 0 ||
	    fdatasync(*descriptor(&fds, GIT_FD_DELTA)) < 0)
		return error_errno(err, "writing to %s", claim->scan_dir);
	*reply = STEAL(answer);
	return 0;
}
