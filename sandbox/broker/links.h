/* Turns the links in a registry's index into ones that the guest can follow, wherever the pieces of
 * the reply are cut. */
#pragma once
#include "base/json.h"

struct relinker {
	json_t *links; /* from the start of a registry's URLs to the guest's; NULL changes nothing
			*/
	struct buf held;
};

/* `own` is the destination that replies, whose name wins where several share a host. */
struct relinker relinker_start(const json_t *policy, const json_t *own);
/* Appends all that cannot be the start of a link. With `last`, nothing is held back. */
void relinker_pass(struct relinker *relinker, const char *data, size_t len, bool last,
		   struct buf *out);
void relinker_release(struct relinker *relinker);
