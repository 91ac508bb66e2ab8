#include "server/store/audit_local.h"

#include <fcntl.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "server/store/audit.h"

#define BACKLOG_MAX_BYTES (64 * MIB)

static char *seen_path(const struct settings *settings)
{
	return xformat("%s/audit-checkpoint.json", settings->data_dir);
}

int audit_seen_load(json_t **out, const struct settings *settings, struct error *err)
{
	auto_free char *path = seen_path(settings);
	auto_buf struct buf text = BUF_INIT(64 * KIB);
	if (file_read(&text, path, err) < 0 && err->kind != ERR_NOT_FOUND)
		return -1;
	error_clear(err);
	*out = json_loads(buf_text(&text), 0, NULL);
	return 0;
}

int audit_seen_save(const json_t *checkpoint, const struct settings *settings, struct error *err)
{
	auto_free char *path = seen_path(settings);
	auto_buf struct buf text = BUF_INIT(64 * KIB);
	buf_add_json(&text, checkpoint);
	return file_replace(path, text.data, text.len, 0600, err);
}

struct audit_backlog {
	pthread_mutex_t lock;
	char *path;
	struct buf lines; /* as in the file; each starts with its line break, in case one is torn */
};

struct audit_backlog *audit_backlog_open(const struct settings *settings)
{
	struct audit_backlog *backlog = xmalloc(sizeof(*backlog));
	*backlog = (struct audit_backlog){PTHREAD_MUTEX_INITIALIZER,
					  xformat("%s/audit-backlog.jsonl", settings->data_dir),
					  BUF_INIT(BACKLOG_MAX_BYTES)};
	auto_error struct error err = {0};
	if (file_read(&backlog->lines, backlog->path, &err) < 0 && err.kind != ERR_NOT_FOUND)
		log_error("%s", err.message);
	return backlog;
}

void audit_backlog_free(struct audit_backlog *backlog)
{
	if (!backlog)
		return;
	buf_release(&backlog->lines);
	free(backlog->path);
	free(backlog);
}

int audit_backlog_add(struct audit_backlog *backlog, int64_t review, const char *type,
		      const json_t *data, struct error *err)
{
	json_t *details = data ? json_deep_copy(data) : json_object();
	json_set_int(details, "occurred_at", clock_wall_ms());
	auto_json json_t *event = json_pack("{sI ss so}", "review", (json_int_t)review, "type",
					    type, "data", details);
	auto_buf struct buf line = BUF_INIT(BACKLOG_MAX_BYTES);
	buf_add_char(&line, '\n');
	buf_add_json(&line, event);

	pthread_mutex_lock(&backlog->lock);
	buf_add(&backlog->lines, line.data, line.len);
	int result = buf_check(&backlog->lines, err);
	auto_close int fd =
		result < 0 ? -1
			   : open(backlog->path,
				  O_WRONLY | O_CREAT | O_APPEND | O_DSYNC | O_CLOEXEC, 0600);
	auto_error struct error unwritten = {0};
	if (result == 0 && (fd < 0 || fd_write_all(fd, line.data, line.len, &unwritten) < 0))
		log_warning("the audit event %s waits only in memory", type);
	pthread_mutex_unlock(&backlog->lock);
	return result;
}

static int append_lines(struct db *db, const struct buf *lines, struct error *err)
{
	auto_free char *copy = xstrdup(buf_text(lines));
	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		auto_json json_t *event = json_loads(line, 0, NULL);
		if (json_text(event, "type") &&
		    audit_append(db, json_int(event, "review"), json_text(event, "type"),
				 json_incref(json_at(event, "data")), err) < 0)
			return -1;
	}
	return 0;
}

int audit_backlog_flush(struct audit_backlog *backlog, struct store *store, struct error *err)
{
	pthread_mutex_lock(&backlog->lock);
	int result = backlog->lines.len
			     ? STORE_WRITE(store, err, append_lines(db, &backlog->lines, err))
			     : 0;
	if (result == 0 && backlog->lines.len) {
		buf_truncate(&backlog->lines, 0);
		result = path_remove(backlog->path, err);
	}
	pthread_mutex_unlock(&backlog->lock);
	return result;
}
