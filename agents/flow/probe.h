/* Callers of changed code are found by name, and most of them mean something else by it, or give it
 * no input. A probe finds that out cheaply: it is an analysis that reads only the files on the way
 * to what is sought, assumes that all others hand their input back, and reports nothing. */
#pragma once
#include "agents/flow/call.h"

/* Whether a probe's pass reads this target of the link. Ends the pass at a changed file. */
bool probe_reads(struct engine *e, const struct link *link, struct source *file);
/* Makes the call with `make`. */
const struct value *probe_call(struct engine *e, struct call *call,
			       const struct value *(*make)(struct engine *e, struct call *call));
/* For a middleware or a decorator. */
void probe_value(struct engine *e, const struct value *value, const struct form *at);
/* For what a sink is given. */
void probe_sink(struct engine *e, const struct value *value, const struct form *at);
/* For what a name or a field gave. A changed constant or property may come together with input in
 * many ways, so probe_end takes any input in the pass to meet it. */
void probe_read(struct engine *e, const struct value *value, const struct form *form);
void probe_end(struct engine *e);
