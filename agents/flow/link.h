/* What the analyses of one tree and one family share: the links from a name in one file to the
 * files that define it, which are looked up only when data is about to go there. */
#pragma once
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/flow/rules.h"

enum link_kind {
	LINK_MODULE,     /* `scope` is what an import names */
	LINK_DEFINITION, /* of `name`; `scope` is its package or namespace, or NULL */
	LINK_METHOD,     /* `name`, written apart from its class `scope`; or with NULL, of any */
	LINK_PART,       /* of the partial class `scope`, which may have the member `name` */
	/* A call may reach any of the targets of these. */
	LINK_IMPLEMENTATION, /* of the method `name` of the abstract type `scope` */
	LINK_OVERRIDE,       /* of a method `name` that has a body in the class `scope` */
	LINK_LOOKALIKE,      /* classes with the method `name`, and all of the names in `scope` */
};

struct link {
	enum link_kind kind;
	struct source *from;
	const char *scope, *name;
	bool resolved;
	bool hides_another;      /* a value has it in place of its declared type's */
	bool is_ambiguous;       /* too many files define the name, so it has no targets */
	const char *folder;      /* that a module link names, if there is one */
	const char *real_module; /* see struct destination */
	struct source **targets;
	size_t count;
	unsigned wanted; /* the last analysis that needed it */
};

/* One of a link's targets that an analysis reads. */
struct wanted_file {
	const struct link *link;
	struct source *file;
};

struct project {
	struct job *job;
	struct view *view;
	enum tree tree;
	enum family family;
	struct rules *rules;
	struct map links;
	/* The names and paths of changed code, and of the callers that lead to it. */
	struct map sought;
	struct map towards_sinks; /* those of them whose parameters reach a changed sink */
	/* The paths of the files that needed wider limits. A base asks its head, so that both meet
	 * the same. */
	struct map hard_files;
	const struct project *head;
	/* An analysis starts with a probe, and reports nothing unless that meets the change. */
	bool probes_first;
	bool change_names_a_shell;
	struct map protectors;   /* what each function is good for; see protectors.c */
	struct map mentions;     /* which words a file has, once it has been searched for them */
	bool change_gives_input; /* so the probe follows calls that carry none */
	unsigned *wanted;        /* for each file of the view, the last analysis that needed it */
	unsigned analyses;
	VEC(struct wanted_file) reading; /* by the current one */
	struct map readings; /* of the head: for each analysed path, what its base starts with */
	/* Which of equally likely definitions an analysis follows, and the most that one has met.
	 */
	unsigned choice, choices;
};

/* Borrows its arguments. */
struct project project_start(struct view *view, enum family family, struct rules *rules);
void project_release(struct project *project);
#define auto_project __attribute__((cleanup(project_release)))

/* NULL unless the tree has such a text file. */
struct source *project_source(struct project *project, const char *path);
/* Whether the file is in the family and may call what ships, as far as its path tells. */
bool project_covers(struct project *project, const struct tree_file *file);
/* As text_has_word_of, for one of the rules' sets of words. */
bool project_file_names(struct project *project, struct source *file, const struct map *words);

/* `scope` and `name` are interned. */
struct link *project_link(struct project *project, enum link_kind kind, struct source *from,
			  const char *scope, const char *name);
/* Finds the targets. Any but a module link may scan the tree, once. */
void link_resolve(struct project *project, struct link *link);
/* The file's path without its extension, by which a rule can name what the file defines. */
const struct path *module_path(const struct source *file);
