/* The engine's hits as lasting records, and the comparison of the head's with the base's. */
#pragma once
#include "agents/flow/flow.h"

enum flow_status {
	FLOW_OPEN,      /* a flaw */
	FLOW_LATENT,    /* a parameter reaches the sink: a flaw only if the change made it so */
	FLOW_PROTECTED, /* the data was checked, escaped or bound */
};

/* The ways to tell that two flows are one, the strictest first. */
enum flow_key {
	KEY_EXACT,
	KEY_MOVED,
	KEY_EDITED,
	KEY_PARAMETER,
	KEY_PLACE,
	KEY_COUNT
};

struct flow {
	enum flow_status status;
	bool has_parameter;
	const struct slow_input *slow_pattern; /* the same for one pattern wherever it stands */
	bool has_input;
	bool is_by_shape;     /* needs no source; told once for each function */
	bool hindered;        /* by a check that is not enough */
	unsigned gravity;     /* a flow of the base accounts only for one that is no graver */
	unsigned other_sinks; /* that its source reaches in unchanged files */
	bool old;             /* the base has it too */
	const char *entry, *source_path; /* interned; the file that was run, and the source's */
	const char *keys[KEY_COUNT];     /* interned */
	const char *cause; /* interned, or NULL; shared by flows that one edit mends */
	bool only_echoes;  /* its cause, as a look at a file does that is also opened */
	/* Where the function that built the string hands it to a helper with the sink. */
	const char *builder_path; /* interned, or NULL */
	uint32_t builder_line;
	bool joins_others;           /* of its cause, in one finding */
	const char *nowhere;         /* see struct rule */
	const struct path *input_id; /* which part of the parameter */
	/* For a field of a record, which becomes a flaw if a request writes it. */
	const struct flaw *flaw;
	struct taint taint;     /* with no trace */
	int severity_if_stored; /* or -1 */
	struct finding finding; /* on the head, unless protected */
};

struct flows {
	VEC(struct flow) items;
	struct map seen;
	struct map still_protected; /* the head's parameters with a protected flow */
	const struct map *shipped;  /* on the head; see shipped.h */
	struct project *project;
	const char *entry;
};

/* A report for flow_analyse, whose context is a struct flows. */
void flows_add(const struct hit *hit, void *context);
/* Marks the head's flows that the base accounts for, and opens those that lost their protection. */
void flows_subtract(struct flows *head, struct flows *base);
/* Puts "PATH LINE" among the keys of `lines` for each finding of medium or above. */
void flows_report(struct view *head, struct flows *flows, struct map *lines);
void flows_release(struct flows *flows);
#define auto_flows __attribute__((cleanup(flows_release)))

/* Fills `cause`, `only_echoes`, `joins_others` and the builder. */
void set_cause(struct flow *flow, const struct hit *hit);
/* Fills all but the severity and the anchor. */
void describe_hit(struct finding *finding, const struct hit *hit);
/* Text to replace the hit's lines, or NULL when the fix is not mechanical. The caller frees it. */
char *suggest_fix(const struct hit *hit);
