/* The control-flow graph of one function, or of a file's top level. It has a node for each
 * operation, in the order of evaluation: in `a = f(b)`, for f, b, the call and the assignment.
 * Inner functions and classes are one node each. A `finally` is copied for each way through it, so
 * a form may have several nodes. */
#pragma once
#include "agents/syntax/form.h"
#include "base/vec.h"

/* What `form` is follows each. */
enum cfg_kind {
	CFG_JOIN,      /* none: it does nothing */
	CFG_STATEMENT, /* one of a block, which begins here */
	CFG_STEP,      /* what is done now that its operands have been; a name is read */
	CFG_TEST,      /* a condition just evaluated, with no `not`, `and` or `or` left in it */
	CFG_NULL_TEST, /* the left of `??`: true when it has a value */
	CFG_NEXT,      /* an `each`: true when it has bound another item */
	CFG_CASE,      /* a label just evaluated: true when the subject fits */
	CFG_CATCH,     /* a handler: true when it takes the exception, and has bound it */
	CFG_RELEASE,   /* a `with`, whose resources are released */
	CFG_DEFERRED,  /* a `defer`, whose call runs now if the path came by its CFG_STEP */
	CFG_EXIT,      /* none: the function returns */
	CFG_UNWIND,    /* none: an exception leaves it */
};

enum cfg_edge_kind {
	EDGE_ALWAYS,
	EDGE_TRUE,
	EDGE_FALSE,
	/* The node's operation failed. Any call can; within a `try`, any operation. */
	EDGE_EXCEPTION,
	EDGE_SUPPRESSED, /* a context manager swallowed the exception, as few do */
};

struct cfg_edge {
	struct cfg_node *to;
	enum cfg_edge_kind kind;
};

struct cfg_node {
	enum cfg_kind kind;
	uint32_t id; /* its place in `nodes` */
	const struct form *form;
	bool is_reachable;
	uint8_t edge_count;
	struct cfg_edge edges[2];
};

/* It owns its nodes, and borrows the forms. */
struct cfg {
	struct cfg_node *entry, *exit, *unwind;
	VEC(struct cfg_node *) nodes;
	struct arena arena;
};

enum cfg_option {
	/* Calls such as exit() end their path, going by their names. */
	CFG_STOP_AT_EXITS = 1 << 0,
};

/* False when the graph would be too large; release it either way. */
MUST_CHECK bool cfg_build(struct cfg *cfg, const struct language *language,
			  const struct form *function, unsigned options);
void cfg_release(struct cfg *cfg);
#define auto_cfg __attribute__((cleanup(cfg_release)))

/* Follows every path from `start`, carrying a state below CFG_STATES. `follow` is asked about each
 * edge out of a node, once for each state that reaches the node, and gives the state beyond the
 * edge or CFG_STOP. */
#define CFG_STATES 64
#define CFG_STOP (-1)
typedef int cfg_follow(const struct cfg_node *from, const struct cfg_edge *edge, int state,
		       void *context);
void cfg_explore(const struct cfg *cfg, const struct cfg_node *start, int state, cfg_follow *follow,
		 void *context);
