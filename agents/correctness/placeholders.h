/* The placeholders of a format. */
#pragma once
#include "agents/lang/runtime.h"
#include "base/vec.h"

#define MAX_VERBS 16

struct placeholders {
	char verbs[MAX_VERBS];   /* of the first values of a printf format; 0 for a width */
	size_t count;            /* of the values that it takes by position */
	VEC(const char *) names; /* interned, of those that it takes by name */
	bool picks;              /* it says which values it takes, so may leave some out */
	bool is_doubtful;        /* it holds something that is no placeholder */
	bool is_unbalanced;      /* a brace has no partner */
	bool is_plain;           /* one is `%s`, `%d` or the like, which prose and addresses lack */
};

/* Each fills a zeroed `out`. */
void placeholders_of_printf(struct placeholders *out, const char *text,
			    const struct runtime *runtime);
/* `{}`, `{0}` and `{name}`, with doubled braces for plain ones. */
void placeholders_of_braces(struct placeholders *out, const char *text);
/* `{}` alone, as loggers have it. */
void placeholders_of_logger(struct placeholders *out, const char *text);
void placeholders_release(struct placeholders *placeholders);
#define auto_placeholders __attribute__((cleanup(placeholders_release)))
