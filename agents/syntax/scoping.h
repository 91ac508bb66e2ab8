/* How a language binds names, and which it brings along. Each has its answers in
 * agents/lang/NAME/scoping.c. The lists are words separated by spaces. */
#pragma once
#include <stdbool.h>

/* Classes of the standard library that are often extended. Both lists are patterns. A class is
 * named by its dotted path if it is imported. */
struct library_base {
	const char *names, *members;
};

struct scoping {
	bool has_block_scopes;
	/* A local variable is known only after its declaration. */
	bool declares_in_order;
	/* With these first characters a name is a variable that no outer function shares. */
	const char *local_initials;
	/* `a[0] = 1` makes `a` if there is none. */
	bool index_declares;
	/* A compiler refuses a name that is not defined, so none is called undefined here. */
	bool is_compiled;
	/* A function and a variable may have one name. */
	bool keeps_functions_apart;
	bool functions_ignore_case;
	/* The statements of a class's body see its members by their bare names. */
	bool class_body_runs;
	/* ... and so do its methods. */
	bool methods_see_members;
	/* A method's first parameter is its receiver, whatever it is called. */
	bool passes_receiver;
	/* A file shows only what it exports. */
	bool declares_exports;
	/* The files of one folder share their top-level names. */
	bool folder_is_scope;
	/* A class is found by its name alone, in whichever file defines it. */
	bool finds_classes;
	/* ... and other files can add to it. */
	bool reopens_classes;
	/* Extensions and packages define functions and constants that need no import. */
	bool has_global_functions;
	const char *package_stem; /* of the file that stands for its folder */

	const char *builtins;
	/* What hosts, test runners and pages may provide. `*` stands for any text. */
	const char *maybe_provided;
	const char *hosted_names;    /* what tools give to the top level of their own scripts */
	const char *former_builtins; /* of an older version that is still met */
	const char *version_words;   /* by which code tells that version from today's */
	const char *former_words;    /* ... and that only its code has */
	const char *test_globals;    /* what only test runners provide */
	const char *global_objects;  /* whose fields are also bare names */
	const char *providing_files; /* patterns for settings whose words may be global names */
	const char *importing_files; /* ... and for those that make imports needless */
	const char *type_files;      /* the providing files that give only what they declare */
	const char *probes;          /* calls that ask whether a name exists */
	const char *missing_name_errors;
	const char *argument_readers; /* names by which a function reads any arguments */
	const char *raising_calls;
	const char *exiting_calls; /* that never return, as "f" or "module.f" */
	const char *scope_openers; /* calls that can make any variable */
	const char *file_openers;  /* texts by which a file can give itself any name */
	const char *filling_calls; /* library calls that assign to an argument */

	const char *object_members;               /* of every object and class */
	const char *empty_bases;                  /* library classes that add no member */
	const struct library_base *library_bases; /* ended by one with no names */
	const char *catch_all_members;
	const char *class_openers;    /* names by which a class can give itself any member */
	const char *object_fillers;   /* library calls that give any member to an argument */
	const char *class_patchers;   /* what follows a class's name where it is added to */
	const char *plain_decorators; /* that change neither members nor parameters */
	const char
		*passing_decorators;  /* that pass their arguments on, and may change the result */
	const char *class_decorators; /* that may write a constructor, and add no other member */
	const char *member_macros; /* calls in a class's body that define the members they name */
	const char *mixin_macros;
	const char *plain_macros; /* ... and those that define nothing */
};
