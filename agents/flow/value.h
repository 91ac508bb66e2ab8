/* What the engine knows about a value. Values never change once made, and an arena owns them. */
#pragma once
#include "agents/flow/rules.h"
#include "agents/syntax/form.h"

/* Stands for an unknown piece within a value's text. */
#define TEXT_HOLE '\1'

enum step_kind {
	STEP_SOURCE,
	STEP_ASSIGN,
	STEP_BUILD,
	STEP_CALL,
	STEP_PARAMETER,
	STEP_RETURN
};

/* One step on the way from a source, linked backwards. */
struct step {
	const struct step *previous;
	struct source *file;
	const struct form *at;
	const char *symbol; /* the enclosing function */
	const char *name;   /* of the variable or function, or NULL */
	enum step_kind kind;
	unsigned length;
	const struct step *first, *changed; /* see step_follow */
	/* What it became in the call that `rebased_in` numbers; see summary.c. */
	const struct step *rebased;
	uint64_t rebased_in;
};

enum taint_flag {
	TAINT_BUILT = 1 << 0,    /* is part of a longer string */
	TAINT_TEXT = 1 << 1,     /* is a string, and so no object */
	TAINT_WHOLE = 1 << 2,    /* is a whole collection of inputs */
	TAINT_NORMAL = 1 << 3,   /* is a path with no ".." left in it */
	TAINT_EXPORTED = 1 << 4, /* is a parameter of a public function */
	TAINT_RESTARTS = 1 << 5, /* was joined to a path, which it replaces if it is absolute */
	TAINT_RELATIVE = 1 << 6, /* is the way from a trusted folder to the path */
	TAINT_ASSUMED = 1 << 7,  /* is the result of a call that no rule describes */
};

struct taint {
	const struct step *trace;
	/* Which input this is, so that a check of one copy covers the others. */
	const struct path *id;
	/* A check of this part, such as a URL's host, also covers `whole` for `whole_flaws`. */
	const struct path *whole;
	/* If its object was stored under an unknown key: the field that it is in, and then those
	 * that held no input. Interned words, or NULL. */
	const char *fields;
	flaw_set safe, whole_flaws;
	uint8_t origin, flags, place;
	int8_t severity; /* the most that it can cause */
};

/* NULL is the empty set. */
struct taints {
	uint32_t count;
	struct taint items[];
};

#define taints_each(item, set)                                       \
	for (const struct taint *item = (set) ? (set)->items : NULL; \
	     item && item < (set)->items + (set)->count; item++)

/* An input that checks have shown to be safe; a NULL id stands for every input. */
struct fact {
	const struct fact *next;
	const struct path *id;
	flaw_set safe;
	unsigned length;
};

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_TEXT,
	VALUE_REGEX,
	VALUE_NUMBER,
	VALUE_BOOL,
	VALUE_NULL,
	VALUE_LIST,
	VALUE_OBJECT,
	VALUE_FUNCTION,
	VALUE_CLASS,
	VALUE_MODULE,
};

enum value_flag {
	VALUE_EXACT = 1 << 0,    /* the text, the number or the list's length is certain */
	VALUE_CONSTANT = 1 << 1, /* one of some constants, of which `text` is a sample */
	VALUE_TYPED = 1 << 2,    /* the path says more than a declared type would */
	VALUE_CARRIER = 1 << 3,  /* is or holds something like a request or a response */
	VALUE_TAINTED = 1 << 4,  /* here or in a member */
	VALUE_PLAIN = 1 << 5,    /* declared with a type that cannot hold an attack */
	VALUE_GLOBAL = 1 << 6,   /* a regular expression that replaces every match */
	VALUE_RESULT = 1 << 7,   /* came from a call of something unread */
};

struct member {
	const char *key; /* NULL in a list */
	const struct value *value;
};

/* Another function, or an object of another class, that a value may be. */
struct rival {
	const struct value *value;
	const struct rival *next;
	unsigned length;
};

struct value {
	uint8_t kind, flags;
	int8_t truth; /* 1 or -1 when certainly true or false */
	uint16_t count, weight;
	bool trimmed;      /* a normalised path, which ends in no separator */
	bool by_reference; /* came from `&` */
	bool is_schema;
	bool has_exact_class; /* was made from `class` itself, and so is of no subclass */
	bool is_cut;          /* is, or comes from, a table that lost functions to a limit */
	flaw_set ensures;     /* what a schema or a declared field lets through is safe for */
	const char *text;
	int64_t number;
	const struct path *path;
	const struct taints *taints; /* of the value itself, and of members that are not listed */
	const struct taints *key_taints; /* the key that it was looked up by */
	const struct member *members;
	struct closure *closure;
	struct class *class;
	const struct value *self;    /* a method's receiver */
	const struct value *model;   /* see model.c */
	const struct search *search; /* what it is the position of */
	const struct value *among;   /* the constants that it runs through */
	const struct rival *rivals;  /* what a join would otherwise have dropped */
	struct link *unread;         /* a file that would tell more */
	const struct fact *when_true, *when_false;
};

extern const struct value value_unknown;

/* A copy to change before anyone else sees it. */
struct value *value_copy(struct arena *arena, const struct value *value);
struct value *value_of_kind(struct arena *arena, enum value_kind kind);
struct value *value_of_text(struct arena *arena, const char *text);
struct value *value_of_number(struct arena *arena, enum value_kind kind, int64_t number);
struct value *value_with_taints(struct arena *arena, const struct value *value,
				const struct taints *taints);
/* Forgets what is certain about it, for what may have changed since. */
const struct value *value_loosen(struct arena *arena, const struct value *value);
/* Whether a limit has dropped some of the code that a call of it may run. */
bool value_lost_code(const struct value *value);
/* An exact string or number as an interned key, else NULL. */
const char *value_key(const struct value *value);

/* NULL when it is not listed. */
const struct value *value_member(const struct value *value, const char *key);
const struct value *value_with_member(struct arena *arena, const struct value *object,
				      const char *key, const struct value *member);
const struct value *value_without_item(struct arena *arena, const struct value *list,
				       size_t position);
/* A new object with the members of another value, which is no list. */
const struct value *value_heir(struct arena *arena, const struct value *prototype);
/* Adds a member under an unknown key. */
const struct value *value_absorb(struct arena *arena, const struct value *object,
				 const struct value *member);
const struct value *value_append(struct arena *arena, const struct value *list,
				 const struct value *item);
/* Whether it is constant text, or a list of such, and not empty. */
bool value_is_constants(const struct value *value);
/* Constant text as a list of its characters; anything else as it is. */
const struct value *value_characters(struct arena *arena, const struct value *text);
/* Any one of its members. */
const struct value *value_element(struct arena *arena, const struct value *value);
/* The one of several results that tells whether the others can be used: the last, or a first that
 * is true or false; or an object's `ok` or `valid`. Unknown for any other value. */
const struct value *value_status(const struct value *results);
const struct value *value_with_status(struct arena *arena, const struct value *results,
				      const struct value *status);
/* Either of two values. NULL stands for neither. */
const struct value *value_join(struct arena *arena, const struct value *a, const struct value *b);
/* The same, where each is known to come with some facts. */
const struct value *value_join_under(struct arena *arena, const struct value *a,
				     const struct fact *a_facts, const struct value *b,
				     const struct fact *b_facts);

/* Changes a copy of each taint in the value and its members, in a fixed order. What stays the
 * same is shared. */
typedef void taint_edit(struct taint *taint, void *context);
const struct value *value_edit_taints(struct arena *arena, const struct value *value,
				      taint_edit *edit, void *context);
const struct taints *taints_edit(struct arena *arena, const struct taints *taints, taint_edit *edit,
				 void *context);
const struct taints *value_all_taints(struct arena *arena, const struct value *value);

const struct taints *taints_of(struct arena *arena, struct taint taint);
const struct taints *taints_union(struct arena *arena, const struct taints *a,
				  const struct taints *b);
/* The taints of a named part of an input. */
const struct taints *taints_refine(struct arena *arena, const struct taints *taints,
				   const char *name);
const struct taints *taints_mark(struct arena *arena, const struct taints *taints, flaw_set safe,
				 unsigned set_flags, unsigned clear_flags);
const struct taints *taints_from(struct arena *arena, const struct taints *taints,
				 enum origin origin);

const struct taints *taints_without(struct arena *arena, const struct taints *taints,
				    enum origin origin);

const struct fact *facts_add(struct arena *arena, const struct fact *facts, const struct path *id,
			     flaw_set safe);
const struct fact *facts_union(struct arena *arena, const struct fact *a, const struct fact *b);
const struct fact *facts_shared(struct arena *arena, const struct fact *a, const struct fact *b);
flaw_set facts_about(const struct fact *facts, const struct path *id);
const struct value *value_apply_facts(struct arena *arena, const struct value *value,
				      const struct fact *facts);
