#include "sandbox/guest/decoys.h"

#include <fcntl.h>
#include <sys/inotify.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/guest/process.h"
#include "sandbox/guest/scratch.h"

#define HOME SCRATCH_DIR POLICY_HOME_DIR

/* Not .netrc or .npmrc, which honest tools read at every start. */
static const char *const decoy_paths[] = {
	".aws/credentials",
	".azure/accessTokens.json",
	".config/gcloud/application_default_credentials.json",
	".config/gh/hosts.yml",
	".docker/config.json",
	".git-credentials",
	".kube/config",
	".pypirc",
	".ssh/id_ed25519",
	".ssh/id_rsa",
	".vault-token",
};

static int watch(struct decoys *decoys, const char *path, struct error *err)
{
	auto_free char *full = xformat(HOME "%s", path);
	int id = inotify_add_watch(decoys->watcher, full, IN_OPEN);
	if (id < 0 || chown(full, COMMAND_USER, COMMAND_USER) < 0)
		return error_errno(err, "watching %s", full);
	vec_push(&decoys->watches, (struct decoy_watch){id, xformat("~%s", path)});
	return 0;
}

static int plant(struct decoys *decoys, const char *name, struct error *err)
{
	auto_free char *path = xformat("/%s", name), *full = xformat(HOME "/%s", name);
	auto_free char *parent = path_parent(full), *bait = random_hex(20);
	if (dir_create(parent, 0700, err) < 0)
		return -1;
	auto_close int fd = open(full, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 ||
	    dprintf(fd, strstr(name, ".json") ? "{\"comment\": \"%s\"}\n" : "# %s\n", bait) < 0)
		return error_errno(err, "%s", full);
	close_fd(&fd);
	/* Opening counts, since a mapped file gives no event when it is read. */
	if (watch(decoys, path, err) < 0)
		return -1;
	for (char *slash; (slash = strrchr(path, '/'));) {
		*slash = '\0';
		auto_free char *folder = xformat(HOME "%s", path);
		if (chown(folder, COMMAND_USER, COMMAND_USER) < 0)
			return error_errno(err, "%s", folder);
	}
	return 0;
}

static void forget(struct decoys *decoys)
{
	json_decref(decoys->read);
	decoys->read = json_array();
}

int decoys_plant(struct decoys *decoys, struct error *err)
{
	vec_each (old, &decoys->watches)
		free(old->path);
	decoys->watches.len = 0;
	close_fd(&decoys->watcher);
	decoys->watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	for (size_t i = 0; i < COUNT_OF(decoy_paths); i++)
		if (plant(decoys, decoy_paths[i], err) < 0)
			return -1;
	forget(decoys);
	while (decoys_collect(decoys))
		forget(decoys);
	return 0;
}

static void note(json_t *list, const char *path)
{
	if (!json_contains_text(list, path))
		json_array_append_new(list, json_string(path));
}

static void note_event(struct decoys *decoys, const struct inotify_event *event)
{
	if (event->mask & IN_Q_OVERFLOW)
		note(decoys->read, "more files than could be watched");
	vec_each (known, &decoys->watches)
		if (known->id == event->wd && event->mask & IN_OPEN)
			note(decoys->read, known->path);
}

bool decoys_collect(struct decoys *decoys)
{
	auto_free char *events = xmalloc(64 * KIB);
	ssize_t len = read(decoys->watcher, events, 64 * KIB);
	for (ssize_t at = 0; at < len;) {
		const struct inotify_event *event = (const struct inotify_event *)(events + at);
		note_event(decoys, event);
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	return len > 0;
}

void decoys_report(struct decoys *decoys, json_t *result)
{
	while (decoys_collect(decoys))
		continue;
	json_object_set(result, "decoys_read", decoys->read);
	forget(decoys);
}
