/* What the languages' lowerings share: a plain copy of the syntax tree, tables from its node types
 * to forms, and builders. Every function accepts a NULL node. */
#pragma once
#include "agents/syntax/form.h"
#include "base/vec.h"

struct cst {
	const char *type;
	const char *field; /* or NULL */
	struct cst *first, *next, *parent;
	uint32_t start, end, line, end_line;
	uint16_t symbol;
	bool named;
};

struct lowering {
	struct arena *arena;
	const char *text;
	const struct grammar *grammar;
	const struct lower_entry **entries; /* by symbol */
	size_t entry_count;
	unsigned depth, loops, yields;
	bool cut;
	bool spelling;       /* see form_spelling */
	struct cst *heredoc; /* Ruby's last, whose body stands apart from its beginning */
	void *state;         /* the language's own */
};

typedef struct form *lower_handler(struct lowering *l, struct cst *node);

/* A node of one of `types` goes to `handler`, or else becomes a form of `kind` whose children are
 * lowered from `fields`: field names, "#N" for the Nth named child, "-" for none and "*" for all
 * the named children. Any other node is unknown. */
struct lower_entry {
	const char *types;
	lower_handler *handler;
	enum form_kind kind;
	const char *fields;
};

struct grammar {
	const struct lower_entry *entries; /* ended by NULL types */
	const char *text_parts;            /* the children of a string that are its literal text */
	const char *concat;                /* an operator that only joins strings, or NULL */
	void (*prepare)(struct cst *root); /* optional: mends the tree before it is lowered */
};

#define cst_each(child, node) \
	for (struct cst *child = cst_first(node); child; child = cst_next_named(child->next))

/* The first named child. */
struct cst *cst_first(struct cst *node);
/* The node itself or the first named sibling after it. */
struct cst *cst_next_named(struct cst *node);
struct cst *cst_field(struct cst *node, const char *field);
struct cst *cst_nth(struct cst *node, unsigned position);
/* The first child, named or not, of one of `types`. */
struct cst *cst_child(struct cst *node, const char *types);
bool cst_is(const struct cst *node, const char *types);
bool cst_in_field(const struct cst *node, const char *field);
/* Interned, and shortened if long. */
const char *cst_text(const struct lowering *l, const struct cst *node);

typedef VEC(struct form *) forms;

struct form *lower(struct lowering *l, struct cst *node);
struct form *lower_field(struct lowering *l, struct cst *node, const char *field);
/* Appends each named child, or only those in `field`. */
void lower_into(struct lowering *l, forms *list, struct cst *node, const char *field);
struct form *lower_all(struct lowering *l, enum form_kind kind, struct cst *node,
		       const char *field);

/* Named children that are not given are none. */
struct form *form_from(struct lowering *l, enum form_kind kind, const struct cst *at,
		       struct form *const *kids, size_t count);
#define form_new(l, kind, at, ...)                             \
	form_from(l, kind, at, (struct form *[]){__VA_ARGS__}, \
		  sizeof((struct form *[]){__VA_ARGS__}) / sizeof(void *))
#define form_of_list(l, kind, at, list) form_from(l, kind, at, (list)->items, (list)->len)
#define form_set(form, part, child) \
	((form)->kids[form_slots[(form)->kind][PART_##part] - 1] = (child))
/* Adds to the aside of `form`, or of a new FORM_NONE in place of the shared one. */
struct form *form_with_aside(struct lowering *l, const struct cst *at, struct form *form,
			     struct form *aside);
/* A statement that only declares. */
struct form *form_ambient(struct lowering *l, const struct cst *at, struct form *declaration);
/* Declares the name of a type, with no value. */
struct form *form_type_name(struct lowering *l, struct cst *name);
/* Notes the whole `path` that a name was written with. */
struct form *form_qualified(struct lowering *l, struct form *form, struct cst *path);
/* Sets the annotation of an assignment or a parameter. */
struct form *form_annotated(struct lowering *l, struct form *form, struct cst *type);
/* The results of a function that declares one type. */
struct form *form_result(struct lowering *l, struct cst *type);
/* How a pattern is printed: as what its nodes are when they are read as expressions. */
const char *form_spelling(struct lowering *l, struct cst *pattern);
struct form *form_leaf(struct lowering *l, enum form_kind kind, const struct cst *at,
		       const char *name);
struct form *form_named(struct form *form, const char *name);
struct form *form_flagged(struct form *form, form_flags flags);
struct form *form_field(struct lowering *l, const struct cst *at, struct form *object,
			const char *name);
struct form *form_declare(struct lowering *l, const struct cst *at, struct form *target,
			  struct form *value, struct form *type);
/* Declares `local` as `member` (or NULL) of a module. */
struct form *form_import(struct lowering *l, const struct cst *at, const char *local,
			 const char *module, const char *member);
/* A call of the callee with each named child of `arguments`. */
struct form *form_call(struct lowering *l, const struct cst *at, struct form *callee,
		       struct cst *arguments);
/* A construct of the language, shown to the rules as a call of `name`. */
struct form *form_builtin(struct lowering *l, const struct cst *at, const char *name,
			  struct form *argument);
struct form *form_binary(struct lowering *l, const struct cst *at, const char *sign,
			 struct form *left, struct form *right);
struct form *form_parameter(struct lowering *l, const struct cst *at, struct form *target,
			    struct form *fallback, struct form *type);
/* Lowers `body`. Decorators and the owner start as none. */
struct form *form_function(struct lowering *l, const struct cst *at, const char *name,
			   const forms *parameters, struct cst *body);
/* Appends what `text` holds as a FORM_TEXT, and empties it. */
void flush_literal(struct lowering *l, forms *parts, struct buf *text, struct cst *node);
/* The last part of a dotted, slashed or scoped name. */
const char *last_name(const char *name);

/* Handlers for what many grammars write alike. */
lower_handler lower_nothing, lower_first, lower_name, lower_this, lower_word, lower_number,
	lower_bool, lower_string, lower_type, lower_binary, lower_unary, lower_assign, lower_update,
	lower_for, lower_do, lower_if_chain, lower_try, lower_yield, lower_annotation, lower_await,
	lower_scope_block, lower_jump, lower_label, lower_goto;
/* For a node that stands for its only child, or else is a mix of its children. */
lower_handler lower_wrapper;
/* For a node with the fields `function` and `arguments`. */
lower_handler lower_plain_call;
/* A case as C writes it: its label in the field `value`, then its statements. */
struct form *form_falling_case(struct lowering *l, struct cst *clause);

/* As form_lower, but the forms reuse the memory of the syntax, which can then only be freed. */
struct form *form_lower_last(struct arena *arena, struct syntax *syntax, bool *cut);
