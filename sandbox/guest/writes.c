#include "sandbox/guest/writes.h"

#include <fcntl.h>
#include <sys/fanotify.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/guest/scratch.h"

#define MAX_NOTED 64
#define MAX_SHOWN_BYTES 255
#define MAX_FOLDERS 10000
#define MAX_PATH_BYTES 1024
#define EVENTS_BYTES (64 * KIB)
#define ARRIVALS (FAN_CREATE | FAN_MOVED_TO | FAN_CLOSE_WRITE)
#define OVERFLOW "/more files than could be watched"

/* Where honest tools keep their caches and what they install. */
static const char *const unwatched[] = {
	POLICY_WORK_DIR,           SCRATCH_OWN_TMP,           POLICY_HOME_DIR "/.cache",
	POLICY_HOME_DIR "/.local", POLICY_HOME_DIR "/.npm",   POLICY_HOME_DIR "/.config/go",
	POLICY_HOME_DIR "/go",     POLICY_HOME_DIR "/.cmake", POLICY_HOME_DIR "/.node-gyp",
};

static bool is_watched(const char *path)
{
	return text_index(path, unwatched, COUNT_OF(unwatched)) < 0;
}

static bool is_temporary(const char *path)
{
	return text_starts_with(path, "/tmp/") || text_starts_with(path, "/var/tmp/") ||
	       text_starts_with(path, "/dev/shm/");
}

static size_t size_of(const struct file_handle *handle)
{
	return sizeof(*handle) + handle->handle_bytes;
}

static void add_folder(struct writes *writes, const struct file_handle *handle, const char *path)
{
	if (writes->folders.entries.len >= MAX_FOLDERS || strlen(path) > MAX_PATH_BYTES) {
		json_set_flag(is_temporary(path) ? writes->left : writes->written, OVERFLOW, true);
		return;
	}
	struct map_entry *entry = map_insert(&writes->folders, handle, size_of(handle));
	free(entry->value);
	entry->value = xstrdup(path);
}

/* As deep as the decoys' folders: all else is empty or unwatched. */
// NOLINTNEXTLINE(misc-no-recursion)
static int add_tree(struct writes *writes, const char *path, struct error *err)
{
	auto_free char *full = xformat(SCRATCH_DIR "%s", path);
	struct stat status;
	if (!is_watched(path) || lstat(full, &status) < 0 || !S_ISDIR(status.st_mode))
		return 0;
	auto_free struct file_handle *handle = xcalloc(1, sizeof(*handle) + MAX_HANDLE_SZ);
	handle->handle_bytes = MAX_HANDLE_SZ;
	if (name_to_handle_at(AT_FDCWD, full, handle, &(int){0}, 0) < 0)
		return error_errno(err, "watching %s", path);
	add_folder(writes, handle, path);
	auto_strings strings names = {0};
	if (dir_list(&names, full, err) < 0)
		return -1;
	vec_each (name, &names) {
		auto_free char *child = xformat("%s/%s", path, *name);
		if (add_tree(writes, child, err) < 0)
			return -1;
	}
	return 0;
}

void writes_stop(struct writes *writes)
{
	close_fd(&writes->watcher);
	map_each (entry, &writes->folders)
		free(entry->value);
	map_release(&writes->folders);
	json_decref(writes->written);
	json_decref(writes->left);
	*writes = WRITES_INIT;
}

int writes_watch(struct writes *writes, const struct policy *policy, struct error *err)
{
	writes->written = json_object();
	writes->left = json_object();
	writes->watcher =
		fanotify_init(FAN_REPORT_DFID_NAME_TARGET | FAN_NONBLOCK | FAN_CLOEXEC, O_RDONLY);
	if (writes->watcher < 0 ||
	    fanotify_mark(writes->watcher, FAN_MARK_ADD | FAN_MARK_FILESYSTEM,
			  ARRIVALS | FAN_DELETE | FAN_MOVED_FROM | FAN_ONDIR, AT_FDCWD,
			  SCRATCH_DIR) < 0)
		return error_errno(err, "watching the scratch space");
	json_each (path, json_at(policy->commands, "writable"))
		if (add_tree(writes, json_string_value(path), err) < 0)
			return -1;
	return 0;
}

static char *shown_path(const char *path)
{
	bool at_home = text_starts_with(path, POLICY_HOME_DIR "/");
	auto_free char *text = text_printable(path + (at_home ? strlen(POLICY_HOME_DIR) : 0));
	return xformat("%s%.*s", at_home ? "~" : "",
		       (int)utf8_prefix(text, strlen(text), MAX_SHOWN_BYTES), text);
}

/* Temporary files come and go in every honest run, so only those that stay count. */
static void note(struct writes *writes, const char *path, uint64_t mask)
{
	auto_free char *shown = shown_path(path), *full = xformat(SCRATCH_DIR "%s", path);
	json_t *noted = is_temporary(path) ? writes->left : writes->written;
	if (is_temporary(path) && lstat(full, &(struct stat){0}) < 0)
		json_object_del(noted, shown);
	else if (mask & ARRIVALS && !json_object_get(noted, shown))
		json_set_flag(noted, json_object_size(noted) < MAX_NOTED ? shown : OVERFLOW, true);
}

static const struct file_handle *find_handle(const struct fanotify_event_metadata *event, int type)
{
	for (size_t at = event->metadata_len; at < event->event_len;) {
		const struct fanotify_event_info_fid *info =
			(const void *)((const char *)event + at);
		if (info->hdr.info_type == type)
			return (const struct file_handle *)info->handle;
		at += info->hdr.len;
	}
	return NULL;
}

static void take_event(struct writes *writes, const struct fanotify_event_metadata *event)
{
	if (event->mask & FAN_Q_OVERFLOW)
		json_set_flag(writes->written, OVERFLOW, true);
	const struct file_handle *parent = find_handle(event, FAN_EVENT_INFO_TYPE_DFID_NAME),
				 *own = find_handle(event, FAN_EVENT_INFO_TYPE_FID);
	const struct map_entry *folder =
		parent ? map_find(&writes->folders, parent, size_of(parent)) : NULL;
	if (!folder)
		return;
	auto_free char *path = xformat("%s/%s", (const char *)folder->value,
				       (const char *)parent + size_of(parent));
	if (!is_watched(path))
		return;
	if (own && event->mask & FAN_ONDIR && event->mask & ARRIVALS)
		add_folder(writes, own, path);
	note(writes, path, event->mask);
}

bool writes_collect(struct writes *writes)
{
	auto_free char *events = xmalloc(EVENTS_BYTES);
	ssize_t len = read(writes->watcher, events, EVENTS_BYTES);
	for (ssize_t at = 0; at < len;) {
		const struct fanotify_event_metadata *event = (const void *)(events + at);
		take_event(writes, event);
		at += event->event_len;
	}
	return len > 0;
}

static json_t *take_paths(json_t *noted)
{
	json_t *paths = json_array(), *value;
	const char *path;
	json_object_foreach (noted, path, value)
		json_array_append_new(paths, json_string(path));
	json_object_clear(noted);
	return paths;
}

void writes_report(struct writes *writes, json_t *result)
{
	while (writes_collect(writes))
		continue;
	json_object_set_new(result, "written", take_paths(writes->written));
	json_object_set_new(result, "left_behind", take_paths(writes->left));
}
