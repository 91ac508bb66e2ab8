/* The engine's way into templates. Private to this folder. */
#pragma once
#include "agents/flow/function.h"

/* Runs the template that a call renders, or notes a value that it sets for one. */
void follow_into_template(struct engine *e, const struct call *call);
/* For a handler that returns its template's name. Accepts NULL. */
void render_named(struct engine *e, const struct value *name, const struct form *at);
/* For what a function returns to a decorator such as `@template("page.html")`, or to a view with a
 * `template_name`. */
void render_returned(struct engine *e, const struct value *data, const struct form *at);
/* For an action whose template sees its object's fields. `self` may be NULL. */
void render_action(struct engine *e, const struct closure *action, const struct value *self);

/* The value as it stands in the page, if `at` is in one of a template's outputs. */
const struct value *place_in_page(struct engine *e, const struct value *value,
				  const struct form *at);
bool is_output(const struct form *assignment);
const struct value *eval_output(struct engine *e, const struct form *assignment);
