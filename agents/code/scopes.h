/* The scopes of one file, and the variables that each declares. All lives as long as the file's
 * form. For what a name means beyond its file, see symbols.h. */
#pragma once
#include "agents/code/index.h"
#include "agents/syntax/scoping.h"

enum region_kind {
	REGION_FILE,
	REGION_FUNCTION,
	REGION_CLASS,
	REGION_BLOCK
};

/* One scope. */
struct region {
	enum region_kind kind;
	const struct form *form;
	struct region *parent;
	/* It may hold names that are not written, as after `eval`, or in a class, `setattr`. */
	bool is_open;
	bool reads_any_arguments;
	struct variable *variables; /* the latest first */
};

/* One place that gives a variable a value. */
struct binding_site {
	/* An assignment, parameter, function, class, each, handler or match. */
	const struct form *form;
	const struct form *value; /* NULL unless it is written there */
	const char *key;          /* set when the variable gets only this member of `value` */
	struct binding_site *next;
};

/* Functions, classes and imports are variables too. A class's are its members, with those that its
 * methods assign to. */
struct variable {
	const char *name;
	struct region *region;
	struct binding_site *sites, *last_site; /* declarations first, in order */
	uint32_t site_count;
	struct variable *next;
	struct region *redirect; /* by `global` or `nonlocal` */
};

struct scopes {
	const struct language *language;
	const struct scoping *rules;
	struct region *file;
	/* What importers see besides the file's public variables. */
	struct region *exports;
	const char *namespace; /* the first that the file declares, or NULL */
	bool is_module;        /* it imports or exports something */
	bool is_strict;        /* ... with the statements for that */
	struct scope_tables *tables;
};

/* NULL when the file has no form, or its language no rules. */
const struct scopes *source_scopes(struct source *source);

/* The innermost scope around any form of the file; NULL for a foreign form. */
const struct region *scopes_around(const struct scopes *scopes, const struct form *form);
/* The scope that a function or class opens. */
const struct region *scopes_inside(const struct scopes *scopes, const struct form *form);
/* The form that holds this one as a child or aside; a FORM_NONE above the root. */
const struct form *scopes_parent(const struct scopes *scopes, const struct form *form);
/* Whether a name or field is only assigned to there. */
bool scopes_is_written(const struct scopes *scopes, const struct form *form);
bool scopes_is_called(const struct scopes *scopes, const struct form *form);
/* The variable of this file that a FORM_NAME means, or NULL. */
const struct variable *scopes_variable(const struct scopes *scopes, const struct form *name);
/* Looks in one scope alone. */
const struct variable *scopes_find(const struct scopes *scopes, const struct region *region,
				   const char *name);
/* The nearest scope of a kind, from `region` outwards, or NULL. */
const struct region *region_enclosing(const struct region *region, enum region_kind kind);
/* The class whose object or self "this" or `self` is at that form, or NULL. */
const struct region *scopes_receiver(const struct scopes *scopes, const struct form *name);

/* The name under which a function is kept: "f()" where variables may share its name. */
const char *scopes_function_key(const struct scopes *scopes, const char *name);
/* Other keys that no name can equal: the sites of a name that is probed, of one that is passed to
 * a call, and of a method that is declared outside its class. "*" holds the wildcard imports. */
const char *scopes_probed_key(const char *name);
const char *scopes_passed_key(const char *name);
const char *scopes_method_key(const char *owner, const char *name);
/* The export that stands for the whole module. */
#define WHOLE_MODULE NAME("module.exports")
/* Whether a name is one that no outer function shares; see local_initials. */
bool scopes_is_private_name(const struct scopes *scopes, const char *name);
/* The last name of a name, field, call or index, or NULL. */
const char *form_last_name(const struct form *form);
