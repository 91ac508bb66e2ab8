/* What a language does, so that no analysis asks which language it is. Each has its answers in
 * agents/lang/NAME/semantics.c; false and NULL suit a language that lacks the feature. */
#pragma once
#include <stdbool.h>

/* Where a `# coding: NAME` comment takes effect. */
enum encoding_declaration {
	DECLARED_NOWHERE,
	DECLARED_ON_FIRST_LINE, /* or after a #! line */
	DECLARED_ON_EITHER_LINE,
};

struct semantics {
	enum encoding_declaration declares_encoding;
	bool return_ends_line;      /* also a carriage return with no line feed */
	bool decodes_escapes_first; /* \u escapes count everywhere, comments included */

	/* Another file's names can be used only through an import of them or of their module. */
	bool needs_imports;

	/* In a regular expression, ^ and $ match at every line. */
	bool anchors_match_lines;
	/* A regular expression is a string with delimiters and flags, as in "/a/i". */
	bool delimits_patterns;

	const char *constructor;   /* its name in the form, if not "constructor" */
	const char *call_method;   /* what runs when an object is called, or NULL */
	const char *package_roots; /* the words that fully written names start with */
	/* A query's `a(b)` runs its model's method of this prefix and `A`, with itself and `b`. */
	const char *query_scope_prefix;
	/* In a class's body, the blocks and modules that hold more of its members. */
	const char *member_blocks;
	/* ... and the calls that make a method of a name and a function. */
	const char *method_macros;
	/* A class with this base is implemented by whatever has its methods. */
	const char *structural_base;
	/* A call of one of these with a constant imports that module. */
	const char *module_loaders;
	const char *symbol_maker; /* each call of it gives a key that equals no other */
	/* `a.send(:b, c)` is `a.b(c)`. */
	const char *calls_by_name;
	/* `a.tap(f)` calls `f(a)`, and gives `a`. */
	const char *tapping_method;
	/* In a class's body, `delegate :a, to: :b` makes `a` call `b.a`. */
	const char *delegating_macro;
	/* The method that names the class to which a class hands its static calls. */
	const char *facade_method;
	/* A `with` block on one of these ends quietly at an exception. */
	const char *suppressors;
	/* In a deferred function, it gives what was thrown. */
	const char *recovery_call;
	/* `Annotated[T, note]` is the type `T`, with a note for frameworks. */
	const char *annotating_type;
	/* A file can export one value as a whole, under no name. */
	bool has_default_exports;
	/* A class can be reached by its full name, with no import. */
	bool has_qualified_names;
	/* ... and a function by its module's path, as in `net::ping`. */
	bool paths_name_modules;
	/* A method may be written outside its class, even in another file. */
	bool writes_methods_apart;
	/* A type implements an interface by having its methods, without naming it. */
	bool implements_implicitly;
	/* A method reaches its object's members by their bare names. */
	bool has_implicit_this;
	/* A function may be written apart from a type, and called as its method. */
	bool has_extensions;
	/* Functions and values stand outside classes, in a family whose other files see a class. */
	bool has_top_level_members;
	/* Reading `a.b` calls `a.getB()` where there is one, and assigning calls `setB`. */
	bool properties_call_accessors;
	/* `(a, b) = c` takes an object's fields in order. */
	bool unpacks_objects;
	/* A bare call has no receiver, and `f.call(a)` gives it one. */
	bool has_dynamic_this;
	/* Methods of one name differ in their parameters, and fields are declared. */
	bool has_overloads;
	/* A variable does not hide a method of its name. */
	bool keeps_methods_apart;
	/* A capital letter does not tell a class from a member. */
	bool capitalises_members;
	/* A static method whose first parameter is marked `this` is called as a member of that. */
	bool has_static_extensions;
	/* A function that is flagged as an accessor runs when its name is read. */
	bool reads_run_getters;
	/* A method that is not marked public is out of a framework's reach. */
	bool members_start_private;
	/* A bare name may be a call, and an attribute is read by one. */
	bool calls_without_parentheses;
	/* `Class.new(...)` makes an object. */
	bool constructs_by_method;
	/* Assigning to a name in a function makes a new variable. */
	bool assignment_declares;
	/* ... unless the function is a block. */
	bool blocks_share_variables;
	/* A declared type says all about a value's methods. */
	bool enforces_declared_types;
	/* ... also after the variable is assigned to again. */
	bool variables_keep_their_type;
	/* An assignment copies these, and does not give them a second name. */
	bool copies_structs, copies_collections;
	/* A call's later results are its error, or whether it found something. */
	bool returns_status_last;
	/* The last parameter takes keyword arguments as a map. */
	bool gathers_keywords;
	/* A callback that goes through a map gets each key and value. */
	bool iterates_over_pairs;
	/* A loop over a map gets its keys. */
	bool iterates_over_keys;
	/* A struct's literal may give its fields by position, and holds each base by its name. */
	bool has_struct_literals;
	/* `*` repeats text or a list. */
	bool star_repeats;
	/* `a += b` changes a list, and makes no new one. */
	bool adds_in_place;
	/* A method with one of these decorators runs when its name is read. */
	const char *getter_decorators;
	/* `yield` calls the block that the method was given. */
	bool yields_to_block;
	/* `/(?<a>.)/ =~ text` assigns to `a`. */
	bool captures_make_variables;
	/* After `a = &b`, assigning to either changes both. */
	bool references_share_assignments;
	bool break_leaves_switch;
	bool ranges_over_functions;
	/* ... and so is empty text. */
	bool zero_is_true;
	bool text_is_pointer;
	/* A search for text gives false or null, not -1. */
	bool failed_search_is_false;
	bool division_truncates;
	/* `+` never joins text. */
	bool plus_only_adds;
	bool percent_formats;
	bool slash_joins_paths;
	/* `<<` writes to a string, a list or a stream. */
	bool shift_appends;
};
