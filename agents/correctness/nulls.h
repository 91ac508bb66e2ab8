/* Where a value may be null, and which uses of it surely follow. These go by the nesting of
 * statements, so that no path is assumed which a related condition may rule out. */
#pragma once
#include "agents/correctness/shapes.h"

/* The first form that `fits` and is evaluated whenever `form` is. */
const struct form *find_sure(struct inspection *in, const struct form *form, form_test *fits,
			     const void *context);
/* The same from a statement onwards, while nothing leaves and nothing else is done with `place`.
 * It stays within `limit`, if that exists. */
const struct form *find_sure_from(struct inspection *in, const struct form *statement,
				  const struct form *limit, const struct form *place,
				  form_test *fits, const void *context);
/* Whether a called member may be one of the project's extensions, which can take null. */
bool may_be_extension(struct inspection *in, const struct form *field);
/* A form_test: whether the form uses a member of `place`, and so fails if that is null. */
bool needs_object(struct inspection *in, const struct form *form, const void *place);
/* Such a use that is made whenever `form` runs. */
const struct form *sure_use(struct inspection *in, const struct form *form,
			    const struct form *place);
/* Whether control may leave it other than at its end: by a jump, or a call that may not return. */
bool may_leave(struct inspection *in, const struct form *form);
/* Whether a call gives null by design: a lookup, or a function that says or does so. */
bool may_give_null(struct inspection *in, const struct form *call);
/* Whether its declared type allows null. */
bool is_declared_nullable(const struct form *declaration);
