/* How a language's programs fail, and what its usual libraries expect. Each language that is
 * checked for bugs has its answers in agents/lang/NAME/runtime.c. The lists are words separated by
 * spaces. In lists of calls, `*` stands for any text, a method is written "object.name", and a
 * position follows a colon. */
#pragma once
#include <stdbool.h>

/* A type of the language's own, known by its literal's first character or its constructor. */
struct core_type {
	const char *name, *openers, *members;
	const char *changers; /* methods that take one argument, and give nothing */
};

struct runtime {
	/* Each ends the sentence "This line ...". With NULL, a compiler refuses such code. */
	const char *on_undefined_name, *on_undefined_variable, *on_unset_variable;
	const char *on_missing_method, *on_missing_field, *on_missing_export;
	const char *on_missing_argument, *on_extra_argument;
	const char *on_wrong_type; /* of an argument; NULL where nothing checks that as it runs */
	bool missing_field_is_empty, missing_argument_is_empty, ignores_extra_arguments;
	const char *member_probes; /* calls that ask whether a member exists */
	const char *missing_member_errors;
	bool handler_unsets_variable;
	bool statics_are_apart; /* an object lacks its class's own members, and the reverse */
	struct core_type core_types[5];
	struct core_type core_modules[7]; /* and built-in objects, whose members hardly change */
	const char *common_members;       /* of other library types, as spellings to compare with */
	const char *common_constants;     /* likewise */
	const char *framework_names;      /* methods of libraries' bases that read as variables */
	const char *function_families;    /* patterns for the global functions of several words */
	/* Decorators and bases, in full, that give a class a constructor which takes its fields. */
	const char *record_makers;
	const char *arities;       /* of built-in functions: the fewest and most, as "f:12" */
	const char *subject_calls; /* and where each takes the text or item to be examined */

	const char *promise;         /* what an async function gives, as a word for a message */
	const char *promise_members; /* ... and what that has */
	bool promises_are_lazy;      /* nothing runs until it is awaited */
	const char *async_calls;
	const char *async_methods;   /* of libraries, known by name and count of arguments alone */
	const char *value_calls;     /* that have no use for a promise */
	const char *predicate_calls; /* that test what their callback returns */

	const char *printf_calls; /* whose first text argument is a format with `%` */
	const char *printf_verbs, *printf_flags;
	const char *on_missing_value;
	bool ignores_extra_values;
	const char *lenient_calls;  /* that show extra values after the format */
	const char *verbatim_calls; /* that format nothing */
	/* Files with one of these words have loggers that fill `%`, or `{}`. */
	const char *printf_loggers, *brace_loggers;
	/* Calls that fill "{0}", and loggers that fill "{Name}" in order. */
	const char *numbered_formats, *template_loggers;
	bool text_formats_braces; /* by its `format` method */
	/* What opens an expression in a string, and the prefix or the quote that makes it count. */
	const char *placeholder, *interpolating_prefix, *interpolating_quote;

	/* What the grammar lets pass, and the language does not. */
	bool indents_blocks, refuses_redeclaration, orders_arguments;
	const char *line_enders, *block_ender; /* tokens that are easily forgotten */
};
