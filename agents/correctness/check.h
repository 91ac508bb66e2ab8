/* A check for one kind of bug. Each checks/NAME.c defines `const struct check check_NAME`.
 *
 * A check looks at one file of one side, and never compares. Whatever it finds in the head is also
 * looked for in the base, and the host drops what was there before or has only moved. */
#pragma once
#include "agents/code/symbols.h"
#include "agents/job/words.h"
#include "agents/lang/runtime.h"

/* One file under one check. */
struct inspection {
	struct source *source;
	const struct scopes *scopes;
	const struct semantics *does;
	const struct runtime *runtime;
	struct arena *arena; /* for scratch; lasts until the file is done */
	void *state;         /* the check's own, and NULL at first */
	struct bug_list *bugs;
};

#define KIND(kind) (UINT64_C(1) << (kind))

struct check {
	/* Gets forms of these kinds, parents first: those in a function or a top-level statement
	 * that the change touches, and elsewhere those that use a name from a changed line. */
	uint64_t kinds;
	void (*visit)(struct inspection *in, const struct form *form);
	bool visits_untouched; /* it gets every form of its kinds */
	/* Optional, and run last. Only this runs on a file that does not parse, with no scopes. */
	void (*finish)(struct inspection *in);
};

/* Reports a bug on the first line of `at`, with the catalogue's severity and fix. The result may be
 * amended until the next one is made. `subject` tells it from others of the rule in its function,
 * so it must hold no line or path; NULL stands for the code of `at`. */
struct finding *bug(struct inspection *in, const char *rule, const struct form *at,
		    const char *subject, const char *format, ...) PRINTF_LIKE(5, 6);
/* Makes it one finding with all others in the file that have its rule and subject. */
void bug_has_one_cause(struct finding *bug);
/* Adds evidence. Does nothing without a source or a form. */
void bug_show(struct finding *bug, const struct source *source, const struct form *form,
	      const char *format, ...) PRINTF_LIKE(4, 5);
/* Moves it to the line of these bytes, and suggests `text` in their place. */
void bug_suggest(struct inspection *in, struct finding *bug, uint32_t start, uint32_t end,
		 const char *text);
/* The same for the name that a name, a field or an imported member is written with. */
void bug_suggest_name(struct inspection *in, struct finding *bug, const struct form *form,
		      const char *name);

/* A form as it is written, on one line and shortened, for a message. */
const char *quote(struct inspection *in, const struct form *form);
/* The innermost function around a form, or a FORM_NONE. */
const struct form *function_around(const struct inspection *in, const struct form *form);
