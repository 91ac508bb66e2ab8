/* The small common form that every grammar is lowered to. Statements are expressions too. No child
 * is NULL: an absent one is a FORM_NONE. */
#pragma once
#include "agents/syntax/name.h"
#include "agents/syntax/syntax.h"
#include "base/arena.h"

/* Each comment lists the children. */
enum form_kind {
	FORM_NONE,
	FORM_TEXT,   /* `name` is the text */
	FORM_REGEX,  /* likewise */
	FORM_NUMBER, /* in `number`, unless FORM_INEXACT */
	FORM_BOOL,
	FORM_NULL,
	FORM_NAME,   /* the receiver is "this" */
	FORM_IMPORT, /* `name` is the module as written; member (a name, or none) */
	FORM_FIELD,  /* object */
	FORM_INDEX,  /* object, key */
	FORM_CALL,   /* callee, arguments... */
	FORM_PAIR,   /* key, value: a map's entry or a keyword argument */
	FORM_SPREAD, /* value */
	FORM_CONCAT, /* parts... */
	FORM_BINARY, /* left, right; `name` is the operator */
	FORM_NOT,    /* value */
	FORM_AND,    /* left, right */
	FORM_OR,     /* left, right */
	FORM_LIST,   /* items... */
	FORM_MAP,    /* type, pairs and spreads... */
	FORM_CAST,   /* type, value */
	FORM_MIX,    /* parts...: a value made from them in some other way */
	FORM_ASSIGN, /* target, value, type; a list or map as the target takes the value apart */

	FORM_FUNCTION,  /* parameters, body, decorators, owner (a type, if declared outside it) */
	FORM_PARAMETER, /* target, default, decorators, type */
	FORM_CLASS,     /* bases, body, decorators */

	FORM_BLOCK,  /* statements...; its value is the last one's */
	FORM_IF,     /* condition, then, else */
	FORM_LOOP,   /* condition, body, step */
	FORM_EACH,   /* target, collection, body */
	FORM_SWITCH, /* subject, cases... */
	FORM_CASE,   /* labels (none for the default), body */
	FORM_TRY,    /* body, finally, handlers... */
	FORM_RETURN, /* value */
	FORM_THROW,  /* value */
	FORM_BREAK,
	FORM_CONTINUE,
};

enum form_flag {
	FORM_DECLARES = 1 << 0, /* an assignment that makes a new variable */
	FORM_CONSTANT = 1 << 1, /* ... which never changes */
	FORM_NEW = 1 << 2,      /* a call of a constructor */
	FORM_PUBLIC = 1 << 3,
	FORM_STATIC = 1 << 4,
	FORM_SELF = 1 << 5,  /* the parameter that holds the receiver */
	FORM_REST = 1 << 6,  /* a parameter that takes the remaining arguments */
	FORM_FALLS = 1 << 7, /* a case that runs on into the next */
	FORM_INEXACT =
		1 << 8,      /* a literal that was not read in full; a class that is an interface */
	FORM_LOOPS = 1 << 9, /* a function that holds a loop; a regular expression with `g` */
	FORM_LAMBDA = 1 << 10, /* a function written as an expression */
	FORM_YIELDS =
		1 << 11, /* a function whose body's value is its result; a return that goes on */
};

struct form {
	uint8_t kind;
	uint16_t flags;
	uint32_t count;
	uint32_t line, end_line; /* from 1 */
	uint32_t start, end;     /* bytes */
	union {
		const char *name; /* interned */
		int64_t number;
	};
	struct form **kids;
};

/* Lowers a file to one block, which `arena` owns. Sets *cut when something was nested too deeply to
 * be kept. */
struct form *form_lower(struct arena *arena, const struct syntax *syntax, bool *cut);

/* Appends the form as a neutral expression, which layout and the style of quotes do not change. */
void buf_add_form(struct buf *buf, const struct form *form);
