/* What related.c and its helpers share. */
#pragma once
#include "agents/code/symbols.h"
#include "agents/model/related.h"

/* What a reader needs most comes first. */
enum relation {
	RELATION_SURROUNDINGS, /* the changed function, near the change */
	RELATION_USED_HEAD,    /* the signature or declaration of what a changed line uses */
	RELATION_FUNCTION,     /* the rest of the changed function */
	RELATION_IMPORTS,
	RELATION_USED_BODY,
	RELATION_CALLER,
	RELATION_MEMBERS, /* of its class, or of one that lacks a name which it uses */
	RELATION_TEST,
	RELATION_HABIT,      /* how the file treats the same names elsewhere */
	RELATION_USED_LATER, /* by the function's unchanged lines */
};

typedef VEC(const struct form *) form_list;

/* One changed file. */
struct search {
	excerpts *found;
	struct source *source;
	const line_numbers *changed;
	form_list functions;           /* the outermost that hold a change */
	struct map looked_up;          /* classes whose members were added */
	struct map unresolved, fields; /* names on the changed lines */
	size_t look_ups;
};

bool search_touches(const struct search *search, uint32_t first, uint32_t last);
/* With its decorators, and no more than `most_lines` of it. */
void add_definition(excerpts *found, const struct source *source, const struct form *form,
		    uint32_t most_lines, enum relation relation);
/* Appends the outermost functions that hold any of the lines. */
void find_functions(form_list *out, struct source *source, const line_numbers *lines);
/* The name by which others call it, or NULL. */
const char *function_name(struct source *source, const struct form *function);

/* related_uses.c: the definitions of the names in `form`, on changed lines or else on all. */
void add_used(struct search *search, const struct form *form, bool only_changed);
/* ... the first line of each member of a class or module. */
void add_members(excerpts *found, struct source *source, const struct region *region);
/* ... other lines of the file with the changed lines' fields, or with near spellings of names. */
void add_habits(struct search *search);

/* related_guards.c: the guards of the changed routes, where they are declared and defined. */
void add_guards(struct search *search);

/* related_callers.c. Parses no more than *parses_left files. */
void add_callers(struct search *search, const struct mentions *mentions, size_t *parses_left);
