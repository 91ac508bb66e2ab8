/* Carries a model's work from one push to the next, so that it reads only what is new, and no
 * finding of its goes away until the code does. A model may say something else each time that it is
 * asked, so its silence clears nothing.
 *
 * The history is the last result of consult_review. Its "read" has, for each file, a digest of
 * every changed line that the model has read, and each finding has one of its "surroundings". */
#pragma once
#include "base/json.h"
#include "base/pack/changeset.h"

struct model_history {
	struct changeset *set; /* borrowed, like `earlier` */
	const json_t *earlier;
	json_t *digests, *known; /* as "read" has them: of all the change, and of what was read */
	json_t *new_lines; /* by path: [[first, last]] in the head; a file that is all new is absent
			    */
	json_t *standing;  /* the earlier findings whose lines are still there */
	bool has_news;     /* for the model to read or to judge again */
};

/* `earlier` may be NULL. With `afresh`, all lines count as new. `ignore` is that setting. */
MUST_CHECK int model_history_open(struct model_history *out, struct changeset *set,
				  const json_t *ignore, const json_t *earlier, bool afresh,
				  struct error *err);
/* Adds "new_lines", "standing" and "walkthrough". */
void model_history_brief(const struct model_history *history, json_t *briefing);
/* Adds what still holds of the earlier result to the new one, which makes that the next history. */
MUST_CHECK int model_history_extend(const struct model_history *history, json_t *result,
				    struct error *err);
void model_history_release(struct model_history *history);
#define auto_model_history __attribute__((cleanup(model_history_release)))
