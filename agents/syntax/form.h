/* The small common form that every grammar is lowered to. Statements are expressions too. No child
 * is NULL: an absent one is a FORM_NONE. */
#pragma once
#include "agents/syntax/name.h"
#include "agents/syntax/syntax.h"
#include "base/arena.h"

/* Each comment lists the children, by the names of their accessors below. */
enum form_kind {
	FORM_NONE,
	FORM_TEXT,   /* `name` is the text */
	FORM_REGEX,  /* likewise */
	FORM_NUMBER, /* in `number`, unless FORM_INEXACT */
	FORM_BOOL,
	FORM_NULL,
	FORM_NAME,    /* the receiver is "this" */
	FORM_IMPORT,  /* `name` is the module as written; member (a name, or none) */
	FORM_FIELD,   /* object */
	FORM_INDEX,   /* object, key (none for a slice, whose bounds are aside) */
	FORM_CALL,    /* callee, arguments... */
	FORM_PAIR,    /* key, value: a map's entry or a keyword argument */
	FORM_SPREAD,  /* value */
	FORM_CONCAT,  /* parts... */
	FORM_BINARY,  /* left, right; `name` is the operator, and a != b is not (a == b) */
	FORM_NOT,     /* value */
	FORM_AND,     /* left, right */
	FORM_OR,      /* left, right */
	FORM_LIST,    /* items... */
	FORM_MAP,     /* type, pairs and spreads... */
	FORM_CAST,    /* type, value */
	FORM_MIX,     /* parts...: a value made from them in some other way */
	FORM_UNKNOWN, /* parts...: what has no lowering; `name` is the grammar's word for it */
	/* An annotation: `name` is its text; parts... are the expressions in it. A `type` child
	 * is only the dotted name at its heart. */
	FORM_TYPE,
	/* target, value, type, annotation. A target is a name, field or index; a list or map, which
	 * takes the value apart; a mix, whose parts each get all of it; or a cast. Its default is
	 * aside. */
	FORM_ASSIGN,
	/* target, value (none in a case's labels, for the subject): a test that binds if it passes.
	 * What the pattern compares with is aside. */
	FORM_MATCH,

	/* parameters, body, decorators, owner (a type, if declared outside it), results (as
	 * parameters, mostly with no target), type_parameters, captures (PHP's `use`) */
	FORM_FUNCTION,
	FORM_PARAMETER, /* target, default, decorators, type, annotation */
	FORM_CLASS,     /* bases, body, decorators, mixins (traits, interfaces), type_parameters */

	FORM_BLOCK,   /* statements...; its value is the last one's */
	FORM_IF,      /* condition, then, else */
	FORM_LOOP,    /* condition, body, step, else; `name` is its label, in Rust */
	FORM_EACH,    /* target, collection, body, else; likewise */
	FORM_SWITCH,  /* subject, cases... */
	FORM_CASE,    /* labels (none for the default), body, guard */
	FORM_TRY,     /* body, finally, handlers... */
	FORM_HANDLER, /* type (a block of them, empty for any), target, body */
	FORM_WITH,    /* resources, body: they are released however it ends */
	FORM_RETURN,  /* value */
	FORM_THROW,   /* value */
	FORM_BREAK,   /* value; `name` is a label, PHP's count of levels, or NULL */
	FORM_CONTINUE,
	FORM_GOTO,      /* `name` is the label */
	FORM_LABEL,     /* body */
	FORM_DEFER,     /* value: a call that runs as the function ends */
	FORM_GO,        /* value: a call that runs on its own */
	FORM_DELETE,    /* targets... */
	FORM_GLOBAL,    /* names... */
	FORM_NONLOCAL,  /* names... */
	FORM_NAMESPACE, /* `name` is the package or namespace of what follows */
	FORM_KIND_COUNT,
};

typedef uint64_t form_flags;
#define FORM_BIT(n) (UINT64_C(1) << (n))

enum form_flag {
	FORM_DECLARES = FORM_BIT(0), /* an assignment or `each` that makes a new variable */
	FORM_CONSTANT = FORM_BIT(1), /* ... which never changes */
	FORM_NEW = FORM_BIT(2),      /* a call of a constructor */
	FORM_PUBLIC = FORM_BIT(3),   /* at the top of a JavaScript file: exported */
	FORM_STATIC = FORM_BIT(4),   /* a class's own member; "this" that stands for the class */
	FORM_SELF = FORM_BIT(5),     /* the parameter that holds the receiver */
	FORM_REST = FORM_BIT(6),     /* a parameter that takes the remaining arguments */
	FORM_FALLS = FORM_BIT(7),    /* a case that runs on into the next */
	/* A literal that was not read in full; a class that is an interface, or abstract. */
	FORM_INEXACT = FORM_BIT(8),
	FORM_LOOPS = FORM_BIT(9),   /* a function that holds a loop; a pattern with `g` */
	FORM_LAMBDA = FORM_BIT(10), /* a function that declares no name */
	/* A function whose body's value is its result; a return that goes on. */
	FORM_YIELDS = FORM_BIT(11),
	FORM_AWAITED = FORM_BIT(12),   /* any expression that is the operand of `await` */
	FORM_ASYNC = FORM_BIT(13),     /* a function, `each` or `with` */
	FORM_GENERATOR = FORM_BIT(14), /* a function that yields; a lazy comprehension */
	FORM_KEYWORDS = FORM_BIT(15),  /* a rest parameter or a spread written with `**` */
	FORM_KEYWORD_ONLY = FORM_BIT(16),
	FORM_POSITIONAL_ONLY = FORM_BIT(17),
	/* A parameter that may be left out; a field, index or call written with `?.`. */
	FORM_OPTIONAL = FORM_BIT(18),
	FORM_TAKES_BLOCK = FORM_BIT(19),  /* Ruby's `&block`, and a block after arguments */
	FORM_BY_REFERENCE = FORM_BIT(20), /* a parameter or capture; an operand of `&` */
	FORM_INTERPOLATED = FORM_BIT(21), /* an f-string or a template literal */
	FORM_TUPLE = FORM_BIT(22),
	FORM_STRICT = FORM_BIT(23), /* `===` or `is` as against `==`; `??` as against `||` */
	/* A block or comprehension with variables of its own; a function or class whose name is
	 * known only inside it. */
	FORM_SCOPE = FORM_BIT(24),
	FORM_HOISTED = FORM_BIT(25), /* declared for the whole function, as by `var` */
	/* Not written as such: a construct shown as a call, the heart of a type, a tag's name. */
	FORM_IMPLIED = FORM_BIT(26),
	/* `a += b`, whose target is also its value's left; a call whose operand stands elsewhere
	 * too. See form_each. */
	FORM_COMPOUND = FORM_BIT(27),
	FORM_UNGUARDED = FORM_BIT(28), /* a try's `else`, which ends its body */
	FORM_ACCESSOR = FORM_BIT(29),  /* a getter or setter */
	FORM_MIXIN = FORM_BIT(30),     /* a class that is a trait or a Ruby module */
	FORM_AMBIENT = FORM_BIT(31),   /* an aside that only declares, and never runs */
	FORM_EXPORT = FORM_BIT(32),    /* a declaration of a name that only importers see */
	FORM_MEMBERS = FORM_BIT(33),   /* what holds the members of a class with no name */
	/* A name, class or import that was written with more of a path, which is its aside. */
	FORM_QUALIFIED = FORM_BIT(34),
	FORM_ARROW = FORM_BIT(35), /* a function that sees the `this` and variables around it */
	/* An extension's first parameter, which takes the object that it is called on; a name's
	 * aside (and so on outwards) that is a variable of which the name may be a member. */
	FORM_EXTENDS = FORM_BIT(36),
	FORM_PARTIAL = FORM_BIT(37), /* a class of which other files may hold more */
	FORM_RAW = FORM_BIT(38),     /* a text in which a backslash escapes nothing */
	FORM_OCTAL = FORM_BIT(39),   /* a number written with `0o` */
	FORM_BY_LINE = FORM_BIT(40), /* a pattern with `m` */
	FORM_MODULE = FORM_BIT(43),  /* a mix of a name and a block, whose declarations it holds */
	FORM_PRIVATE = FORM_BIT(41), /* a member that the compiler keeps to its class */
};

struct form {
	uint8_t kind;
	uint32_t count;
	form_flags flags;
	uint32_t line, end_line; /* from 1 */
	uint32_t start, end;     /* bytes */
	union {
		const char *name; /* interned */
		int64_t number;
	};
	struct form **kids;
	/* What is written here but is no part of the value, such as a slice's bounds; or NULL. Even
	 * a FORM_NONE may have one. */
	struct form *aside;
};

/* clang-format off */
#define FORM_PARTS(X)                                                                           \
	X(annotation) X(bases) X(body) X(callee) X(captures) X(collection) X(condition)         \
	X(decorators) X(default) X(else) X(finally) X(guard) X(key) X(labels) X(left) X(member) \
	X(mixins) X(object) X(owner) X(parameters) X(resources) X(results) X(right) X(step)     \
	X(subject) X(target) X(then) X(type) X(type_parameters) X(value)
/* clang-format on */

#define X(part) PART_##part,
enum form_part {
	FORM_PARTS(X) PART_COUNT
};
#undef X

/* A child's position plus one, or 0 where the kind has no such child. */
extern const uint8_t form_slots[FORM_KIND_COUNT][PART_COUNT];
struct form *form_none(void);

/* form_body(form), form_callee(form) and so on. They give a FORM_NONE for a child that the kind
 * lacks, so they can be chained without a test. */
#define X(part)                                                                          \
	static inline const struct form *form_##part(const struct form *form)            \
	{                                                                                \
		unsigned slot = form_slots[form->kind][PART_##part];                     \
		return slot && slot <= form->count ? form->kids[slot - 1] : form_none(); \
	}
FORM_PARTS(X)
#undef X

/* Where the children with no accessor begin: a call's arguments, a try's handlers, and so on. */
uint32_t form_first_item(const struct form *form);
/* The first child that form_each visits. */
uint32_t form_first_distinct(const struct form *form);

static inline const struct form *form_child(const struct form *form, uint32_t position)
{
	return position < form->count    ? form->kids[position]
	       : position == form->count ? form->aside
					 : NULL;
}

/* Visits arguments, entries, cases, handlers, statements or parts. */
#define form_each_item(item, parent) form_each_from(item, parent, form_first_item(parent), 0)

/* Visits every child and the aside. Unlike a loop over `kids`, recursion with it meets nothing but
 * a name or a type twice. */
#define form_each(child, parent) form_each_from(child, parent, form_first_distinct(parent), 1)

#define form_each_from(child, parent, first, asides)                                               \
	for (uint32_t child##_at = (first), child##_end = (parent)->count + (asides); child##_end; \
	     child##_end = 0)                                                                      \
		for (const struct form *child;                                                     \
		     child##_at < child##_end && (child = form_child(parent, child##_at));         \
		     child##_at++)

/* Visits `form` and all below it, parents first. Returning false skips a form's children. */
void form_walk(const struct form *form, bool (*visit)(const struct form *form, void *context),
	       void *context);

/* Lowers a file to one block, which `arena` owns. Sets *cut when something was nested too deeply to
 * be kept. */
struct form *form_lower(struct arena *arena, const struct syntax *syntax, bool *cut);
/* Whether the language's lowering has an entry for a kind of node. */
bool form_has_lowering(const struct language *language, const char *node_type);

/* Appends the form as a neutral expression, which layout and the style of quotes do not change.
 * Stored fingerprints hash this text, so it must stay as it is for any given code. It leaves out
 * flags, asides and the bodies of functions. */
void buf_add_form(struct buf *buf, const struct form *form);
/* Undoes the escapes of backslashes and quotes. Others stay, since patterns need them. */
void buf_add_unescaped(struct buf *buf, const char *text, size_t len);
