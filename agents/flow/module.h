/* Other files: what an import or a name finds in them, and which of them a pass reads. */
#pragma once
#include "agents/flow/call.h"

/* module.c */
struct module *module_load(struct engine *e, struct source *file);
const struct value *module_exports(struct engine *e, const struct module *module);
/* As an import of it in the running file would give it. */
const struct value *module_named(struct engine *e, const char *name);
const struct value *eval_import(struct engine *e, const struct form *form);
const struct value *module_member(struct engine *e, const struct value *module, const char *name);

/* definition.c */
/* A definition in another file, or else a value with this path that says where to look. */
const struct value *find_definition(struct engine *e, const char *scope, const char *name,
				    const struct path *path);
/* A member of a class of the repository all of whose static members are imported, or NULL. */
const struct value *find_imported_static(struct engine *e, const char *name);
/* A member that another file gives a partial class; NULL if none does. Accepts a NULL class. */
const struct value *find_in_other_parts(struct engine *e, const struct class *class,
					const char *name);

/* wanted.c */
/* Starts an analysis. That of a base reads at once what its head came to read, which spares it all
 * but the last pass. */
void reading_start(struct project *project, struct source *file);
/* Ends one. `is_whole` says that no limit kept it from a file. */
void reading_keep(struct project *project, const struct source *file, bool is_whole);
/* One of the link's targets, or NULL if this analysis does not read it. */
struct module *linked_module(struct engine *e, const struct link *link, size_t position);
/* Asks for another pass with the link's files read, if data with these taints is worth following
 * there. NULL taints always are. */
void want_files(struct engine *e, struct link *link, const struct taints *reason,
		const struct form *at);
/* The same, if one of the files holds the word. */
void want_files_with(struct engine *e, struct link *link, const char *word,
		     const struct taints *reason, const struct form *at);
/* Whether the usual limit is reached, and the call carries input that passed a changed line. */
bool call_needs_more_files(struct engine *e, const struct call *call);
/* Whether it is, or holds, something from which input can be read. */
bool carries_request(const struct engine *e, const struct value *value);
