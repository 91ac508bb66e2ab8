/* What the files behind symbols.h share. */
#pragma once
#include "agents/code/symbols.h"
#include "agents/job/words.h"

/* Imports and bases can form cycles, so a question has a budget, which it draws on while such a
 * variable lives. Once that is spent, nothing is called undefined. */
struct lookup_step {
	bool allowed;
};
struct lookup_step lookup_enter(void);
void lookup_leave(struct lookup_step *step);
#define auto_step __attribute__((cleanup(lookup_leave)))

/* With more sites than this, a variable's value is not looked into. */
#define MAX_SITES 64

#define UNKNOWN_SYMBOL ((struct symbol){.kind = SYMBOL_UNKNOWN})
#define UNSEEN_SYMBOL ((struct symbol){.kind = SYMBOL_UNKNOWN, .is_unseen = true})

struct symbol symbol_of_variable(struct source *source, const struct variable *variable);
struct symbol symbol_member(struct symbol owner, const char *name, bool called);
struct symbol symbol_of_region(struct source *source, const struct region *class);
/* What the standard library's class of that symbol adds; NULL if it is none that is listed. */
const struct library_base *library_base_of(struct source *source, struct symbol base);
/* Looks among the bases alone, as `super` does. */
struct symbol class_find_inherited(struct symbol class, const char *name, bool called);
/* Whether an object of the class, which lacks the member, may have it all the same. */
bool instance_may_have(struct symbol class, const char *name);
/* The same, leaving aside what is assigned from outside. */
bool subtype_may_have(struct symbol class, const char *name);
/* Whether all of a definition's decorators leave it as it is written. */
bool is_undecorated(const struct scoping *rules, const struct form *definition);
/* `app: App = Proxy()  # type: ignore` */
bool type_is_only_pretended(struct source *source, const struct form *declaration);
/* Whether a method runs when its name is read. */
bool is_property(const struct form *function);

/* Whether a call may take a variable by reference, and so make it. See scopes_passed_key. */
bool is_filled_by_call(struct source *source, const struct variable *passed);

struct symbol symbol_of_import(struct source *source, const struct form *import);
/* What a module is when it is called or extended; any other symbol stays as it is. */
struct symbol module_as_value(struct symbol module);
/* Among a scope's wildcard imports; undefined when none can hold the name. */
struct symbol find_in_wildcards(struct source *source, const struct region *region,
				const char *name);
/* Among the top-level names of the files in the folder of `source`. `word` is in its text. */
struct symbol find_in_folder(struct source *source, const char *key, const char *word);
/* A class that is named with no import. */
struct symbol find_class(struct source *source, const struct form *name);

/* Whether some file may make `name` a global variable, or a member of an object from outside its
 * class. The first such question scans the tree. */
bool source_is_given_global(struct source *source, const char *name);
bool view_provides_member(struct view *view, const struct language *language, const char *name);
/* ... and whether such a file names this class. */
bool class_is_given_member(struct symbol class, const char *name);
/* Whether some file gives a method of the class another `this`, as `Class.method.bind(x)` does. */
bool view_rebinds_methods(struct view *view, const struct language *language, const char *class);
/* Whether it imports what no page has, and names no page. */
bool source_runs_on_server(struct source *source);
/* Whether `text` fits one of the patterns, in which `*` stands for any text. */
bool patterns_match(const char *patterns, const char *text);
