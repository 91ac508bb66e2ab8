/* How an ecosystem's projects are laid out: what is a test, what is published or private, and what
 * a manifest must declare. Each has its answers in agents/ecosystem/NAME/layout.c. The lists are
 * words separated by spaces; zero suits an ecosystem that lacks the feature. */
#pragma once
#include "agents/ecosystem/imports.h"
#include "agents/ecosystem/packages.h"

enum placement {
	PLACED_ANYWHERE,
	PLACED_OUT_OF_REACH, /* in tests that production code cannot import */
	PLACED_IN_PRODUCT,   /* the build ships it, or a framework serves it from there */
};

/* What is loaded as a whole, so that only imports between two of them can form a cycle. */
enum load_unit {
	LOADS_FILES,
	LOADS_FOLDERS, /* but files, where an import names one */
	LOADS_PACKAGES,
};

enum declared_in {
	DECLARED_OR_TRANSITIVE, /* what a dependency depends on may be imported too, under any name
				 */
	DECLARED_IN_OWN_MANIFEST,
	DECLARED_IN_MANIFEST_ABOVE,
	DECLARED_IN_ANY_MANIFEST, /* one environment holds them all, with tools and extras */
};

struct layout {
	/* Optional. The path is relative to the nearest package. */
	enum placement (*place)(const char *path);
	/* Optional: what else a source file's name and its build say, as in path_traits.h. */
	unsigned (*traits_of)(struct source *file);
	/* Optional: whether some code registers the type for dependency injection. */
	bool (*is_service)(struct view *view, const char *type);
	/* Optional, for a framework that finds templates by convention. These may give NULL. */
	struct {
		/* `name` is a view's, or else that of the action which names none. */
		struct source *(*find)(struct source *from, const char *name);
		struct source *(*renderer_of)(struct source *view);
		const char *model;  /* the name by which a view knows the value that it is given */
		const char *shared; /* the variables that it shares with its renderer */
		/* After the name of a folder in app/views/, for its file in app/controllers/. */
		const char *controller_suffix;
	} views;
	const char *route_table; /* the name of the file, beside handlers, that gives their paths */
	/* Objects whose members are named for models, and calls that take the name of a table. */
	const char *model_holders, *table_calls;
	const char *test_marks;        /* text that a file with test cases holds */
	const char *route_marks;       /* text that a file which answers requests holds */
	bool tests_in_spec;            /* a folder of that name holds nothing else */
	bool has_aliases;              /* an import need not spell out the path that it leads to */
	bool is_minified;              /* code is, and then committed */
	const char *bundle_extensions; /* of the files that it is then in */
	const char *index_stem;        /* of the file that an import of its folder loads */
	const char *root_stem; /* of the one that stands for a whole package, if that is another */
	bool loads_by_class_name;    /* a file is loaded when its class is used, with no import */
	const char *autoloaded;      /* folders whose files a framework finds by their constants */
	const char *standalone_mark; /* text that keeps a file out of its package */
	const char
		*embed_mark; /* starts a line that names files to compile in, with no other build */

	/* Whether the file's public names are there for code outside the repository. Without it,
	 * those of a library are, outside internal folders. `package` may be NULL. */
	bool (*publishes)(struct source *file, const struct package *package);
	/* Whether the import goes past another package's interface. Without it, one that enters a
	 * folder of `private_folders` from outside does. */
	bool (*reaches_in)(struct source *importer, struct import *import);
	const char *private_folders;
	const char *source_roots; /* a folder of such a name starts a package's path */
	unsigned component_depth; /* how many named folders lead to a component, if more than one */

	/* Optional: whether the importer gets all of the module, once built, as its default export.
	 */
	bool (*wraps_when_built)(const struct source *importer, const struct source *module);
	const char *stub_extension;  /* of files that only declare what another has */
	const char *unit_extensions; /* of files that are compiled, where others are included */
	enum load_unit loads;
	bool refuses_cycles, refuses_private_imports; /* the compiler does */
	bool expects_cycles;                          /* between folders */
	/* Optional: whether the build may make a module of this name. */
	bool (*generates)(const char *stem);
	bool spans_archives;        /* part of a package may lie in a dependency */
	const char *system_modules; /* what a search path finds outside the repository */

	enum declared_in declared_in;
	const char *workspace_file;  /* with it, any package may be the repository's own */
	const char *inline_manifest; /* text after which a script lists its own requirements */
	const char *notebooks;       /* extensions of other files whose code imports packages */
	/* Top-level names that many packages share, and the parts of them that come with any. */
	struct {
		const char *names, *common_parts;
	} namespaces;
	bool shares_requirements; /* a package may use what another of the repository declares */
	bool imports_spell_requirements; /* an import has the very name of what it loads */
	bool requirements_only_hint;     /* ... or not even one like it, with any certainty */
	bool imports_name_namespaces;    /* rather than packages */
	bool code_names_requirements;    /* with no import */
	bool folds_underscores;          /* they equal hyphens in a requirement's name */
	bool manifest_only_declares; /* it has no scripts or settings that could use a requirement
				      */
	const char *tools_mark;      /* ... unless it holds this text */
	/* What is run, loaded by a framework, or needed by another dependency, and so never
	 * imported. */
	struct {
		const char *names, *parts;
	} unimported;
};

/* All zero for NULL, and for a file with no code. */
const struct layout *source_layout(struct source *source);
/* Whether the file stands for its folder or its package, and so may pass on others' names. */
bool source_is_index(struct source *source);
/* Whether the stem is some layout's `index_stem`. */
bool is_index_stem(const char *stem, size_t len);
const struct layout *package_layout(const struct package *package);
/* Whether the file lies outside internal folders, in a library or in no package. */
bool library_publishes(struct source *file, const struct package *package);
/* Whether the public names of a source file are there for code outside its package. */
bool source_is_published(struct source *file);
