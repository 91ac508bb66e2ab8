/* What goes wrong along a path in a language and its usual libraries: null, errors, resources and
 * results. Each language that is checked for bugs has its answers in agents/lang/NAME/pitfalls.c.
 * The lists are written as in runtime.h. */
#pragma once
#include <stdbool.h>

struct pitfalls {
	const char *null;        /* as it is written */
	const char *on_null_use; /* ends the sentence "This line ..." */
	const char *null_members;
	const char *null_tests;  /* functions or methods that ask whether a value is null */
	const char *null_probes; /* calls whose arguments may read through null */
	/* What false values other than null have. With NULL, any object may be false. */
	const char *false_members;
	bool null_has_keys, null_cannot_be_unpacked;
	bool null_receives; /* a method may be called on null */
	bool null_is_empty; /* a loop over it does nothing */
	const char
		*walking_calls; /* whose callback gets null or an error, as its last two values */
	const char *nullable_calls; /* that give null for bad input, and no error */
	const char *lookup_calls;   /* that give null when they find nothing */
	const char *keyed_calls;    /* ... but are often sure to find something */
	const char *value_calls;    /* whose result is usable beside an error */

	const char *error_type;  /* of a result that reports failure */
	const char *error_calls; /* whose error is the only sign that they did nothing */
	const char *error_wrappers;
	const char *responders;    /* the usual names of the response to a request */
	const char *final_replies; /* calls that complete a response */
	const char *reply_parts;   /* ... and those that add to one */
	const char *header_calls;  /* that redirect with a `Location`, and return */
	const char *reply_makers;  /* of libraries, in full, whose result must be returned */
	bool replies_once;         /* a second of those fails, whatever the first said */
	const char *continuations; /* callbacks that take an error first */

	const char *opening_calls, *closing_methods;
	const char *lasting_calls;   /* if only these open what is not closed as it is dropped */
	const char *resource_types;  /* whose value the caller closes, if an error comes with it */
	const char *borrowing_calls; /* that use a resource, and neither keep nor close it */
	const char *wrapping_calls;  /* whose result owns the resource that they are given */
	const char *path_readers;    /* those of them that open a file if they are given text */
	const char *resource_member; /* that holds what is to be closed */

	const char *pure_calls; /* that only give a result */
	const char
		*pure_on_variables;  /* the same, callback and all, if called on a local variable */
	const char *immutable_types; /* all of whose methods are such */
	const char *valued_callbacks; /* calls that use what their callback returns */
	const char *void_calls;       /* that change their object, and give nothing */
	const char *valued_methods;   /* whose callers expect a result */
	const char *unthrown; /* calls that make an error or a refusal, and do not send it */
	const char *on_wrong_unpacking; /* into another number of names; ends "This line ..." */
	const char *method_names;       /* that are hardly ever a field's */
	bool reads_call_nothing;        /* a method named without parentheses does not run */

	/* What makes a collection that a loop over it must not shrink. */
	const char *fragile_collections;
	const char *size_calls, *size_members; /* never negative */
	const char *boolean_calls, *position_calls;
	const char *index_calls;    /* that give -1 when they find nothing */
	const char *type_names;     /* all that `typeof` gives */
	const char *signed_32_type; /* whose hexadecimal literals may be negative */
	bool compares_text_by_identity, compares_collections_by_identity;
	bool joins_adjacent_texts, adds_only_text_to_text, throws_only_errors;
	bool adds_only_numbers; /* another operator joins text */
	bool refuses_repeats; /* a compiler refuses a key, label or method that is written twice */
};
