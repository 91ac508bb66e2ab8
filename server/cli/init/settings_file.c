#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "server/cli/init/init.h"
#include "server/settings/settings.h"

#define MAX_SETTINGS_BYTES (4 * MIB)

/* Plain where YAML would read it back as the same string; else JSON, which YAML includes. */
static void add_scalar(struct buf *out, const json_t *value)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/:._-";
	const char *text = json_string_value(value);
	if (text && strpbrk(text, "/:") && !text[strspn(text, plain)] && !strchr(":-", text[0]) &&
	    !text_ends_with(text, ":"))
		buf_add_text(out, text);
	else
		buf_add_json(out, value);
}

static void add_setting(struct buf *out, const char *comment, const char *key, const char *text)
{
	auto_json json_t *value = json_clean_string(text);
	buf_printf(out, "\n# %s\n%s: ", comment, key);
	add_scalar(out, value);
	buf_add_char(out, '\n');
}

/* Puts `text` in the file's place, but only if it loads. A link is followed, and an owner kept. */
static int replace_if_valid(const char *config, const struct buf *text, struct error *err)
{
	auto_free char *real = realpath(config, NULL);
	const char *path = real ? real : config;
	struct stat old = {.st_mode = 0640, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1};
	if (real && stat(real, &old) < 0)
		return error_errno(err, "%s", config);
	auto_free char *trial = xformat("%s.new", path);
	if (buf_check(text, err) < 0 ||
	    file_replace(trial, text->data, text->len, old.st_mode & 0777, err) < 0)
		return -1;

	auto_settings struct settings *loaded = NULL;
	int result = settings_load(&loaded, trial, err);
	if (result == 0 && ((chown(trial, old.st_uid, old.st_gid) < 0 && geteuid() == 0) ||
			    rename(trial, path) < 0))
		result = error_errno(err, "replacing %s", config);
	if (result == 0)
		return file_sync_parent(path, err);
	unlink(trial);
	return -1;
}

static char *absolute(const char *path)
{
	auto_free char *here = getcwd(NULL, 0);
	return path[0] == '/' || !here ? xstrdup(path) : xformat("%s/%s", here, path);
}

static int create_settings(struct init_choices *choices, struct error *err)
{
	auto_free char *config = absolute(choices->config);
	auto_free char *folder = path_parent(config);
	auto_free char *beside = xformat("%s/data", folder);
	const char *usual = text_starts_with(config, "/etc/")
				    ? "/var/lib/bulkhead"
				    : arena_format(&choices->strings, "%s", beside);
	init_ask(choices, &choices->data_dir, "Folder for the database and the secrets", usual);
	init_ask(choices, &choices->listen, "Address to receive webhooks on", "127.0.0.1:8080");
	auto_free char *data_dir = absolute(choices->data_dir);

	auto_buf struct buf text = BUF_INIT(MAX_SETTINGS_BYTES);
	buf_add_text(&text,
		     "# Bulkhead's settings. `bulkhead config check` validates this file.\n");
	add_setting(&text, "POST /webhooks/NAME and GET /healthz.", "listen", choices->listen);
	add_setting(&text, "The database, the encrypted secrets and the caches.", "data_dir",
		    data_dir);
	buf_add_text(&text, "\n# The key to the secrets. Back it up, apart from data_dir.\n"
			    "vault:\n  key_file: vault.key\n"
			    "\n# The admin API, the metrics and the console.\n"
			    "admin:\n  listen: 127.0.0.1:8081\n  token: vault:admin\n");
	if ((*folder && dir_create(folder, 0750, err) < 0) ||
	    replace_if_valid(choices->config, &text, err) < 0)
		return -1;
	log_info("Wrote %s", choices->config);
	return 0;
}

static int check_kept(const char *key, const char *kept, const char *chosen, struct error *err)
{
	if (!chosen || text_equal(kept, chosen))
		return 0;
	return error_set(err, ERR_INPUT, "the settings exist, with another %s; edit it there", key);
}

int init_settings(struct init_choices *choices, struct settings **out, struct error *err)
{
	if (access(choices->config, F_OK) < 0)
		return create_settings(choices, err) < 0 ? -1
							 : settings_load(out, choices->config, err);
	auto_settings struct settings *settings = NULL;
	auto_free char *data_dir = choices->data_dir ? absolute(choices->data_dir) : NULL;
	if (settings_load(&settings, choices->config, err) < 0 ||
	    check_kept("listen", settings->listen, choices->listen, err) < 0 ||
	    check_kept("data_dir", settings->data_dir, data_dir, err) < 0)
		return -1;
	*out = STEAL(settings);
	return 0;
}

static void add_entry(struct buf *out, const json_t *entry, bool is_item, int indent)
{
	const char *key, *lead = is_item ? "- " : "";
	json_t *value;
	json_object_foreach ((json_t *)entry, key, value) {
		buf_printf(out, "%*s%s%s: ", indent, "", lead, key);
		add_scalar(out, value);
		buf_add_char(out, '\n');
		lead = is_item ? "  " : "";
	}
}

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return *line ? line + 1 : line;
}

/* Of the block that starts at `line`, past blank lines and comments. A list may have none. */
static int block_indent(const char *line)
{
	for (; *line; line = next_line(line)) {
		size_t indent = strspn(line, " ");
		if (!strchr("#\r\n", line[indent]))
			return indent || line[0] == '-' ? (int)indent : 2;
	}
	return 2;
}

static int add_under(const char *config, const char *key, const json_t *entry, bool is_item,
		     struct error *err)
{
	auto_buf struct buf old = BUF_INIT(MAX_SETTINGS_BYTES), text = BUF_INIT(MAX_SETTINGS_BYTES);
	if (file_read(&old, config, err) < 0)
		return -1;
	auto_free char *heading = xformat("%s:", key);
	const char *start = buf_text(&old), *line = start;
	while (*line && !text_starts_with(line, heading))
		line = next_line(line);
	buf_add(&text, start, (size_t)(line - start));
	if (!*line)
		buf_add_text(&text, text_ends_with(start, "\n") ? "\n" : "\n\n");

	const char *value = *line ? line + strlen(heading) : line;
	const char *rest = value + strspn(value, " ");
	if (text_starts_with(rest, "[]") || text_starts_with(rest, "{}"))
		value = rest + strlen("[]");
	buf_printf(&text, "%s%.*s\n", heading, (int)strcspn(value, "\n"), value);
	add_entry(&text, entry, is_item, block_indent(next_line(line)));
	buf_add_text(&text, next_line(line));
	if (replace_if_valid(config, &text, err) == 0)
		return 0;

	auto_buf struct buf shown = BUF_INIT(MAX_SETTINGS_BYTES);
	add_entry(&shown, entry, is_item, 2);
	printf("%s\n%s", heading, buf_text(&shown));
	return error_wrap(err, "add the lines above to %s yourself, and run this again", config);
}

int init_add_forge(const char *config, const json_t *entry, struct error *err)
{
	return add_under(config, "forges", entry, true, err);
}

int init_add_keys(const char *config, const char *key, const json_t *keys, struct error *err)
{
	return add_under(config, key, keys, false, err);
}
