/* The state of one pass over one file. This header and those that include it are private to this
 * folder. */
#pragma once
#include "agents/flow/state.h"

#define MAX_DEFERRED 8
#define RECENT_VALUE_BITS 10

struct module {
	struct source *file;
	const struct path *path; /* see module_path */
	struct scope *scope;
	VEC(struct class *) classes;
	VEC(const struct value *) starred; /* modules whose names were all imported */
	bool learnt;                       /* a function has stored input in one of its variables */
};

/* Where `break` and `continue` lead. */
struct jump {
	struct state broken, continued;
	struct jump *outer;
	const struct shadows *shadows; /* of the block around the loop or switch */
	bool loop;
};

/* Where `goto` leads. */
struct landing {
	const struct form *label;
	struct state state;
};

struct frame {
	struct scope *scope;
	const struct form *function;  /* that is running, or NULL */
	const struct form *statement; /* the latest to start */
	const struct value *result;
	struct state exit;
	struct jump *jump;
	VEC(struct landing) landings;
	struct shadows *shadows;    /* of the innermost block, or NULL */
	struct attempt *attempt;    /* the innermost `try` */
	const struct value *thrown; /* input that leaves in exceptions; see throw_again */
	const struct form *deferred[MAX_DEFERRED];
	size_t deferred_count;
	const struct rule *handler; /* makes what is returned a sink */
	unsigned calls, loops;      /* how deeply each is nested */
	bool entry;
};

typedef VEC(struct hit) hits;

/* The innermost call, or other use of a value, that a probe is at. */
struct aim {
	bool is_sought;
	bool passes_unread; /* it wants a file that the probe leaves out */
};

struct engine {
	struct arena *arena;
	struct project *project;
	struct rules *rules;
	enum family family;
	const struct semantics *does;
	struct source *file;
	const dependents *only; /* see flow_analyse */
	struct frame *frame;
	const struct value *panic; /* what is in flight while deferred calls run, or NULL */
	hits *hits;
	hits unfollowed;
	struct map modules, queued;
	VEC(struct closure *) entries;
	VEC(struct scope *) kept;
	int64_t fuel, low_fuel; /* below `low_fuel`, calls are no longer followed */
	int64_t reserve;        /* enough to read every function without following calls */
	unsigned effort;        /* multiplies the limits on fuel and files */
	unsigned depth;
	unsigned *files_wanted;
	unsigned files_refused; /* by a limit */
	bool follows_change;    /* inside a call for which call_needs_more_files held */
	bool in_filter;         /* of an action, which runs only if the filter sends no answer */
	bool in_model;          /* inside a call that call_on_model made */
	bool is_probe;          /* see probe.h */
	bool meets_change;      /* the probe has found its way there */
	bool again;             /* another file is wanted */
	bool last_pass;         /* ... but will not be read */
	struct aim aim;
	bool has_met_input;
	VEC(const struct value *) values_read; /* see probe_read */
	struct flow_outcome outcome;
	/* Most values are a bare path or a constant, and are asked for again and again. */
	const struct value *recent_paths[1 << RECENT_VALUE_BITS];
	const struct value *recent_texts[1 << RECENT_VALUE_BITS];
};

#define current(e) (&(e)->frame->scope->state)
#define current_file(e) ((e)->frame->scope->module->file)
#define names_a_shell(e, source) project_file_names((e)->project, source, &(e)->rules->shell_words)
/* `does` is the family's. This is for what its languages differ in. */
#define file_does(e) (source_code_language(current_file(e))->does)
