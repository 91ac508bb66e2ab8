/* From a URL that a person pasted to a review of a real pull request. Nothing is posted. */
#pragma once
#include "server/cli/reviewer.h"
#include "server/forge/vault_secrets.h"

/* A repository on a forge. A zeroed one can be released. */
struct remote {
	struct forge_target target;
	struct forge_set *forges;
	struct forge_repos found;
	bool public; /* no forge in the settings has this address, so there is no account */
};

/* Both use the forge in the settings that has the URL's address, else read it as a stranger. The
 * caller releases *out, even after an error. */
MUST_CHECK int remote_open_pull(struct remote *out, const struct reviewer *reviewer,
				const char *url, struct error *err);
/* `where` is the repository's URL, or OWNER/NAME when the settings have one forge. */
MUST_CHECK int remote_open_repo(struct remote *out, const struct reviewer *reviewer,
				const char *where, struct error *err);
void remote_release(struct remote *remote);
#define auto_remote __attribute__((cleanup(remote_release)))

/* One that is no longer open is compared with its target as that was then. The caller owns *out. */
MUST_CHECK int remote_review(struct report **out, const struct remote *remote,
			     struct reviewer *reviewer, const struct forge_pull *pull,
			     struct error *err);
