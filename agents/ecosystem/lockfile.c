#include "agents/ecosystem/lockfile.h"

#include <ctype.h>

#include "agents/ecosystem/ecosystem.h"

void lockfile_open(struct lockfile *lock, const char *path)
{
	*lock = (struct lockfile){.path = path};
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		const struct registry *registry = ecosystem_of(family)->registry;
		for (size_t i = 0; registry && registry->formats[i].files; i++) {
			if (!words_match_path(registry->formats[i].files, path))
				continue;
			lock->registry = registry;
			lock->format = &registry->formats[i];
			return;
		}
	}
}

int lockfile_read(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	return strspn(text, " \t\r\n") == len ? 0 : lock->format->read(lock, text, len, err);
}

enum pin_source lockfile_source_of(struct lockfile *lock, const struct pin *pin,
				   struct changeset *set, enum tree tree)
{
	if (lock->format->find_members && !lock->members_known)
		lock->format->find_members(lock, set, tree);
	lock->members_known = true;
	auto_free char *member = xformat("%s %s", pin->name, pin->version);
	return map_get(&lock->members, member) ? PIN_LOCAL : pin->source;
}

void lockfile_release(struct lockfile *lock)
{
	vec_release(&lock->pins);
	vec_release(&lock->downloads);
	arena_release(&lock->arena);
	map_release(&lock->seen);
	map_release(&lock->members);
}

static char *keep(struct lockfile *lock, const char *text)
{
	return arena_copy(&lock->arena, text, strlen(text));
}

void lockfile_pin(struct lockfile *lock, const char *name, const char *version, uint32_t line,
		  enum pin_source source)
{
	if (!name || !version || !*name || !*version)
		return;
	char *kept = keep(lock, name);
	if (lock->registry->normalise_name)
		lock->registry->normalise_name(kept);
	version += *version == 'v' && isdigit((unsigned char)version[1]);
	auto_free char *key = xformat("%s %s %d", kept, version, source);
	if (map_get(&lock->seen, key))
		return;
	map_put(&lock->seen, key, lock);
	vec_push(&lock->pins, (struct pin){kept, keep(lock, version), line, source});
}

void lockfile_pin_entry(struct lockfile *lock, const char *name, const struct yaml_value *entry,
			enum pin_source source)
{
	const struct yaml_value *version = yaml_get(entry, "version");
	if (version)
		lockfile_pin(lock, name, version->text, version->line, source);
}

void lockfile_download(struct lockfile *lock, const char *url, uint32_t line)
{
	if (url && strstr(url, "://"))
		vec_push(&lock->downloads, (struct download){keep(lock, url), line});
}

void lockfile_downloads_under(struct lockfile *lock, const struct yaml_value *value,
			      const char *keys)
{
	yaml_each (item, value) {
		if (item->text && item->key && words_contain(keys, item->key))
			lockfile_download(lock, item->text, item->line);
		lockfile_downloads_under(lock, item, keys);
	}
}

struct lines lines_start(struct lockfile *lock, const char *text, size_t len)
{
	return (struct lines){.rest = arena_copy(&lock->arena, text, len)};
}

bool lines_next(struct lines *lines)
{
	lines->text = strsep(&lines->rest, "\n");
	lines->number++;
	for (size_t len = lines->text ? strlen(lines->text) : 0;
	     len && isspace((unsigned char)lines->text[len - 1]);)
		lines->text[--len] = '\0';
	return lines->text;
}
