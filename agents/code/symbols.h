/* What names, members and calls refer to, across the files of one side. Each question reads only
 * the files on its way, and any answer may be SYMBOL_UNKNOWN. Answers last as long as the forms. */
#pragma once
#include "agents/code/scopes.h"

enum symbol_kind {
	SYMBOL_UNKNOWN,
	SYMBOL_UNDEFINED, /* every place that could define it was read, and none does */
	SYMBOL_BUILTIN,
	SYMBOL_LIBRARY,  /* imported from outside the repository; `name` is its dotted path */
	SYMBOL_VARIABLE, /* also a field, and whatever is defined more than once */
	SYMBOL_PARAMETER,
	SYMBOL_FUNCTION,
	SYMBOL_CLASS,
	SYMBOL_MODULE, /* `source` is its file, or one file of its folder */
};

struct symbol {
	enum symbol_kind kind;
	const char *name;
	/* Where it is defined. For a member that is undefined: the module or class that lacks it.
	 */
	struct source *source;
	const struct form *form;
	const struct variable *variable; /* or NULL */
	/* Unknown, and no definition is in sight: a near spelling may tell a mistake. */
	bool is_unseen;
};

/* Of a name, a field, an import, a function or a class in `source`. Follows imports, re-exports and
 * variables that are only ever another name for a function, class or module. */
struct symbol symbol_of(struct source *source, const struct form *form);
/* The class that an expression's value is an instance of, by its constructor or declared type: a
 * SYMBOL_CLASS, or else a library's, a built-in or an unknown one. It may be of a subclass. */
struct symbol class_of(struct source *source, const struct form *form);

struct symbol module_find(struct symbol module, const char *name);
/* Also among its bases and mixins. `called` prefers a method to a field. */
struct symbol class_find(struct symbol class, const char *name, bool called);

/* What hides members of a class or its ancestors from us. */
enum class_gap {
	CLASS_HAS_UNKNOWN_BASE = 1 << 0,
	/* By dynamic attributes, method_missing, __get, a decorator, a macro or another file. */
	CLASS_IS_OPEN = 1 << 1,
};
unsigned class_gaps(struct symbol class);

typedef VEC(struct symbol) symbols;
/* Appends the class and then its known ancestors, nearest first, and gives their gaps. A class's
 * own members are the variables of scopes_inside(source_scopes(class.source), class.form). */
unsigned class_ancestry(struct symbol class, symbols *out);

struct signature {
	struct symbol function; /* for a class, its constructor */
	/* Without a receiver that the call passes by itself. */
	const struct form *const *parameters;
	uint32_t count;
	uint32_t required, allowed; /* positional arguments; UINT32_MAX for any number */
	bool takes_any_keyword;
	/* A decorator or an accessor stands between, so the call may fit other parameters. */
	bool is_wrapped;
	bool keeps_parameters; /* whatever stands between takes the same arguments */
};

/* False unless the call leads to exactly one function of the repository. */
bool call_signature(struct source *source, const struct form *call, struct signature *out);
/* The same, for a call in a file with scopes whose callee is taken to be `found`. */
bool call_signature_to(struct source *source, const struct form *call, struct symbol found,
		       struct signature *out);
/* The parameter that takes one of the call's arguments; NULL for none, or after a spread. */
const struct form *signature_parameter(const struct signature *signature, const struct form *call,
				       const struct form *argument);

/* Where a folder is one scope: most files that hold a name only use it, which the lexer can tell.
 */
bool source_may_declare(struct source *file, const char *word);
