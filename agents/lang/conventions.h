/* How a language writes its definitions, imports and calls, for the checks that read tokens and
 * syntax trees. Each has its answers in agents/lang/NAME/conventions.c. The lists are words
 * separated by spaces; zero suits a language that lacks the feature. */
#pragma once
#include <stdbool.h>

enum privacy {
	PRIVATE_BY_KEYWORD,
	PRIVATE_BY_SECTION, /* after a bare `private` */
	PRIVATE_BY_UNDERSCORE,
	PRIVATE_BY_STATIC,
	PRIVATE_UNLESS_EXPORTED,
	PRIVATE_UNLESS_PUB,
	PRIVATE_UNLESS_OPENED, /* by any word of access; a type of no class is its package's */
	PACKAGE_UNLESS_CAPITAL,
	PACKAGE_UNLESS_PUBLIC,
};

/* Which other files see a file's top-level names without importing them. */
enum sharing {
	SHARED_WITH_NONE,
	SHARED_IN_FOLDER,
	SHARED_IN_PACKAGE,
	SHARED_IN_NAMESPACE,
	SHARED_WITH_ALL,
};

enum receiver {
	RECEIVER_IMPLICIT,
	RECEIVER_FIRST_PARAMETER,
	RECEIVER_SELF_PARAMETER, /* a method without it is static */
	RECEIVER_BEFORE_NAME,
};

/* Where, besides code, an imported name can be used. */
enum hidden_uses {
	USES_IN_MARKUP,     /* doc comments, annotations in comments, templates in strings */
	USES_IN_TYPE_HINTS, /* `# type:` comments, and strings that are not prose */
	USES_IN_CODE_ONLY,
};

struct conventions {
	/* Node types. Below a `transparent` one, definitions still belong to the file or the class.
	 */
	struct {
		const char *functions, *types, *values, *namespaces, *transparent, *bases;
		/* A function's, where the grammar has no fields for them. */
		const char *body, *parameters, *parameter;
		/* What holds the parameters that a type takes itself, as a record does. */
		const char *primary;
	} defines;
	/* Node types. What is `reached_otherwise` is hoisted, jumped to, or not a statement at all.
	 */
	struct {
		const char *blocks, *reached_otherwise;
	} statements;

	enum privacy privacy;
	enum sharing sharing;
	enum receiver receiver;
	bool sees_outer_namespaces;     /* code in `a.b` needs no import for a name of `a` */
	bool annotations_are_modifiers; /* they change nothing about how a function is called */
	bool bodies_are_optional;       /* a function with none is empty, not abstract */
	bool has_preprocessor;          /* with headers and prototypes */
	bool has_traits;                /* which are imported for their methods, never by name */
	bool has_lint_attributes;       /* #[allow(...)] */
	bool lacks_reflection;
	bool has_symbols;        /* :name */
	bool types_follow_names; /* `count int`, and `a, b int` */
	bool reopens_classes;    /* any file can add methods to a class */
	bool classes_name_files; /* a file is reached by its class's name, with no import */
	bool is_terse;
	const char *platform_names;  /* what is there again once a polyfill goes */
	const char *callbacks;       /* patterns for what runtimes call by name, even if private */
	const char *inert_marks;     /* how decorators start that say nothing about who calls */
	const char *factory_prefix;  /* NewServer makes a Server */
	const char *facade_suffix;   /* after a file's name, for the class of its top-level names */
	const char *linker_marks[3]; /* comments that let other code call a function */
	const char *keyword_sign;    /* after an argument's name, if not ":" */
	/* With no compiler to say so, a call fails on an argument that no parameter takes. */
	bool refuses_unknown_keywords, refuses_extra_arguments;
	bool marks_discards; /* a task that is dropped on purpose is assigned to `_` */
	bool star_spreads;   /* f(*arguments) */

	bool imports_bind_nothing;
	bool imports_are_members; /* others can import them from this file in turn */
	bool declares_modules;    /* a file is compiled only if its parent names it */
	bool dot_joins_text;      /* so a name after it is no member */
	bool has_jsx;
	enum hidden_uses hidden_uses;
	const char *imported_for_effect; /* the names that such imports bind */
	const char *forwarding_files;    /* the stems of those that import to pass names on */
	const char *interface_suffix;    /* of a file that only declares */

	/* Runs of tokens that start a statement, or with `debugs_inline` stand anywhere. */
	const char *debuggers[8];
	bool debugs_inline;
	bool debuggers_print; /* so scripts use them for their output */
	bool colon_opens_block;
	/* Runs of tokens after which the next block is a test, inside a file that is none. */
	const char *inline_tests[5];
	const char *test_prefix; /* of the name of a function that is one */
	/* What goes around a fragment to make it a program, as statements or as members. */
	const char *wrappers[3][2];
};
