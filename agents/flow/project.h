/* One tree of the repository, for one family of languages: its files, parsed only on demand, and
 * the links from a name in one file to the files that may define it. */
#pragma once
#include "agents/flow/rules.h"
#include "agents/job/job.h"
#include "agents/syntax/form.h"

#define LINK_MAX_TARGETS 3

struct source {
	const struct tree_file *file;
	const char *path, *folder;       /* interned */
	const struct path *module;       /* the path without its extension */
	const struct language *template; /* if set, `text` is only the code inside the file */
	/* Filled by project_read and project_parse, and dropped by project_trim. */
	const char *text;
	size_t size;
	const struct form *root;
	bool failed;
	unsigned wanted; /* the last analysis that needed it */
};

enum link_kind {
	LINK_MODULE,     /* `scope` is what an import names */
	LINK_DEFINITION, /* of `name`; `scope` is its package or namespace, or NULL */
	LINK_MEMBER,     /* a method `name` of some class */
	LINK_SUBTYPE,    /* a class that implements `name` */
};

struct link {
	enum link_kind kind;
	const char *folder, *scope, *name; /* `folder` is that of the file that asks */
	bool resolved;
	const char *package; /* the folder that a module link names, if there is one */
	struct source *targets[LINK_MAX_TARGETS];
	size_t count;
	unsigned wanted;
};

struct project {
	struct job *job;
	enum tree tree;
	enum family family;
	struct rules *rules;
	const struct tree_file *files;
	size_t file_count;
	struct map sources, links;
	struct map definitions; /* name -> struct definition, once scanned */
	struct map settings;    /* of .properties files, once scanned */
	bool scanned, settings_scanned;
	struct arena arena, parsed;
	unsigned analyses;
	struct error err; /* the first failure to read the packs */
};

MUST_CHECK int project_open(struct project *project, struct job *job, enum tree tree,
			    enum family family, struct rules *rules, struct error *err);
void project_release(struct project *project);
#define auto_project __attribute__((cleanup(project_release)))

/* NULL unless the tree has such a text file. */
struct source *project_source(struct project *project, const char *path);
bool project_has_folder(const struct project *project, const char *folder);
/* Whether the file's name puts it in the project's family. */
bool project_covers(const struct project *project, const struct tree_file *file);
/* NULL on failure. */
const char *project_read(struct project *project, struct source *source);
const struct form *project_parse(struct project *project, struct source *source);
/* Frees what was parsed if that has grown large, so no form or text may be held across it. */
void project_trim(struct project *project);

/* `scope` and `name` are interned. */
struct link *project_link(struct project *project, enum link_kind kind, const struct source *from,
			  const char *scope, const char *name);
/* Finds the targets. Any but a module link may scan the tree, once. */
void project_resolve(struct project *project, struct link *link);
void project_resolve_module(struct project *project, struct link *link);
/* The value that the repository's .properties files give a key, or NULL. */
const char *project_setting(struct project *project, const char *key);

bool is_word_byte(char c);
/* Whether `text` holds one of the space-separated `words` as a whole word. */
bool text_has_word(const char *text, const char *words);
bool text_has_word_of(const char *text, const struct map *words);
/* Tests and their fixtures, by the conventions of the languages. */
bool path_is_test(const char *path);
