/* Second signs that a name is undefined, where the scopes alone cannot prove it. This is a part of
 * checks/undefined_name.c, and keeps that check's state. */
#pragma once
#include "agents/correctness/shapes.h"
#include "agents/correctness/spelling.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct spelling nearest_name(struct inspection *in, const struct form *name);
/* A variable of that name in the file, or with `function`, in a function of that name; or NULL. */
const struct form *namesake_in(struct source *source, const char *name, const char *function);
/* Whether the change took the name's import away. */
bool lost_import(struct inspection *in, const struct form *name);
/* Whether the file also has it after `this`. */
bool is_member_here(struct inspection *in, const struct form *name);

/* For one with no definition in sight, which a page's scripts or an unknown base may have. */
bool is_surely_missing(struct inspection *in, const struct form *name,
		       const struct spelling *spelling);
/* For one that a host, a wildcard import or an included file may provide. */
bool is_suspect_name(struct inspection *in, const struct form *name);
void name_signs_finish(struct inspection *in);
