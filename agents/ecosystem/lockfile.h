/* The exact versions that a lock file or a manifest pins. Each ecosystem reads its own formats, in
 * agents/ecosystem/NAME/lock.c. */
#pragma once
#include <string.h>

#include "agents/job/words.h"
#include "agents/syntax/document.h"
#include "base/map.h"
#include "base/pack/changeset.h"
#include "base/text.h"

enum pin_source {
	PIN_REGISTRY,
	PIN_REMOTE, /* a git repository or a URL, whose name and version mean nothing elsewhere */
	PIN_LOCAL,  /* a folder or an archive of the project's own */
};

struct pin {
	const char *name; /* the real one behind an alias, as the registry compares it */
	const char *version;
	uint32_t line; /* of the version */
	enum pin_source source;
};

struct download {
	const char *url;
	uint32_t line;
};

/* Owns all but its path. */
struct lockfile {
	const char *path;
	const struct registry *registry;
	const struct lock_format *format;
	VEC(struct pin) pins; /* each name, version and source once */
	VEC(struct download) downloads;

	struct arena arena;
	struct map seen;
	struct map members; /* of its workspace: "NAME VERSION" */
	bool members_known;
};

struct lock_format {
	const char *files; /* for words_match_path */
	/* `text` ends with a NUL. */
	int (*read)(struct lockfile *lock, const char *text, size_t len, struct error *err);
	bool names_downloads;
	/* Optional, for a format that does not mark its workspace's packages: fills `members`. */
	void (*find_members)(struct lockfile *lock, struct changeset *set, enum tree tree);
};

struct registry {
	const char *name; /* as OSV calls the ecosystem */
	int (*compare_versions)(const char *a, const char *b);
	void (*normalise_name)(char *name); /* optional */
	const struct lock_format *formats;  /* ends with an empty one */
};

/* Sets `registry` and `format`, which stay NULL when a file of that name pins nothing. */
void lockfile_open(struct lockfile *lock, const char *path);
/* An error's message suits a skipped file's reason. */
MUST_CHECK int lockfile_read(struct lockfile *lock, const char *text, size_t len,
			     struct error *err);
/* The pin's source, once the workspace around the file is known too. May read many manifests. */
enum pin_source lockfile_source_of(struct lockfile *lock, const struct pin *pin,
				   struct changeset *set, enum tree tree);
void lockfile_release(struct lockfile *lock);
#define auto_lockfile __attribute__((cleanup(lockfile_release)))

/* For the readers. These copy their text, and ignore a NULL name, version or URL. */
void lockfile_pin(struct lockfile *lock, const char *name, const char *version, uint32_t line,
		  enum pin_source source);
/* With the version and the line of the entry's "version". */
void lockfile_pin_entry(struct lockfile *lock, const char *name, const struct yaml_value *entry,
			enum pin_source source);
void lockfile_download(struct lockfile *lock, const char *url, uint32_t line);
/* Every URL at any depth under one of `keys`, which are separated by spaces. */
void lockfile_downloads_under(struct lockfile *lock, const struct yaml_value *value,
			      const char *keys);

/* For formats that are lines of words. */
struct lines {
	char *rest;
	char *text; /* without white space at its end; the reader may change it */
	uint32_t number;
};
struct lines lines_start(struct lockfile *lock, const char *text, size_t len);
bool lines_next(struct lines *lines);
