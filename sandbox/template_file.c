#include "sandbox/template_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/seal.h"
#include "base/text.h"
#include "sandbox/descriptors.h"

#define SUFFIX ".template"
#define KEPT_TEMPLATES 8
#define LOCK_RETRY_MS 20

int template_file_lock(struct template_lock *out, const char *dir, const char *key,
		       const struct cancel *cancel, struct error *err)
{
	auto_free char *path = xformat("%s/%s.lock", dir, key);
	auto_close int fd = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_errno(err, "%s", path);
	while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
		if (errno != EWOULDBLOCK)
			return error_errno(err, "locking %s", path);
		if (wait_for_fd(-1, 0, clock_now_ms() + LOCK_RETRY_MS, cancel, err) < 0 &&
		    err->kind != ERR_TIMEOUT)
			return -1;
		error_clear(err);
	}
	*out = (struct template_lock){STEAL_FD(fd), STEAL(path)};
	return 0;
}

/* Removing the file can let two processes build at once, which only wastes a boot. */
void template_file_unlock(struct template_lock *lock)
{
	if (lock->path)
		unlink(lock->path);
	free(STEAL(lock->path));
	close_fd(&lock->fd);
}

void template_file_remove(const char *dir, const char *key)
{
	auto_free char *path = xformat("%s/%s" SUFFIX, dir, key);
	unlink(path);
}

/* Gives the number of templates, and the key of the one used longest ago. */
static size_t find_oldest(const char *dir, char **key)
{
	auto_error struct error ignored = {0};
	auto_strings strings names = {0};
	size_t count = 0;
	time_t oldest = 0;
	if (dir_list(&names, dir, &ignored) < 0)
		return 0;
	vec_each (name, &names) {
		auto_free char *path = xformat("%s/%s", dir, *name);
		struct stat status;
		if (!text_ends_with(*name, SUFFIX) || lstat(path, &status) < 0)
			continue;
		if (count++ == 0 || status.st_mtime < oldest) {
			oldest = status.st_mtime;
			free(*key);
			*key = xmemdup(*name, strlen(*name) - strlen(SUFFIX));
		}
	}
	return count;
}

int template_file_store(const char *dir, const char *key, const struct template *frozen,
			off_t memory_bytes, struct error *err)
{
	auto_free char *oldest = NULL;
	if (find_oldest(dir, &oldest) >= KEPT_TEMPLATES)
		template_file_remove(dir, oldest);

	auto_close int fd = -1;
	off_t state_bytes = file_size(frozen->state);
	auto_free char *path = xformat("%s/%s" SUFFIX, dir, key);
	if (unnamed_file(&fd, dir, memory_bytes + state_bytes, err) < 0 ||
	    copy_sparse(frozen->memory, 0, memory_bytes, fd, 0, err) < 0 ||
	    copy_sparse(frozen->state, 0, state_bytes, fd, memory_bytes, err) < 0 ||
	    seal_append(fd, err) < 0)
		return error_wrap(err, "storing %s", path);
	if (fchmod(fd, 0444) < 0 || fsync(fd) < 0)
		return error_errno(err, "%s", path);
	if (name_file(fd, path, err) < 0 && err->kind != ERR_CONFLICT)
		return -1;
	error_clear(err);
	return 0;
}

static int sealed_copy(int *out, const char *name, int from, off_t start, off_t end,
		       struct error *err)
{
	auto_close int fd = -1;
	if (memory_file(&fd, name, end - start, err) < 0 ||
	    copy_sparse(from, start, end, fd, 0, err) < 0 || memory_file_seal(fd, err) < 0)
		return -1;
	*out = STEAL_FD(fd);
	return 0;
}

int template_file_load(struct template *out, const char *dir, const char *key, off_t memory_bytes,
		       bool in_place, struct error *err)
{
	auto_free char *path = xformat("%s/%s" SUFFIX, dir, key);
	auto_close int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_errno(err, "%s", path);
	/* Whoever wrote it decides what every scan reports. */
	if (status.st_uid != geteuid() && status.st_uid != 0)
		return error_set(err, ERR_DENIED, "%s belongs to another user", path);
	off_t end = status.st_size - SEAL_BYTES;
	if (end <= memory_bytes || !seal_holds(fd)) {
		unlink(path);
		return error_set(err, ERR_NOT_FOUND, "%s is damaged", path);
	}
	seal_touch(fd);

	/* QEMU opens its memory file for writing even to copy on write; a seal makes that harmless.
	 */
	auto_close int state = -1;
	auto_close int memory = -1;
	if (sealed_copy(&state, "template-state", fd, memory_bytes, end, err) < 0 ||
	    (!in_place && sealed_copy(&memory, "template-memory", fd, 0, memory_bytes, err) < 0))
		return error_wrap(err, "loading %s", path);
	*out = (struct template){in_place ? STEAL_FD(fd) : STEAL_FD(memory), STEAL_FD(state)};
	return 0;
}
