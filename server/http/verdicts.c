#include "server/http/verdicts.h"

#include <microhttpd.h>
#include <string.h>

#include "base/text.h"
#include "server/forge/payload.h"
#include "server/workflow/gates.h"

struct question {
	const char *forge, *commit, *branch;
	int64_t repository, number;
};

/* Cuts `path` up. */
static bool read_question(struct question *out, char *path, const char *branch)
{
	const char *forge = strsep(&path, "/"), *repository = strsep(&path, "/"),
		   *number = strsep(&path, "/");
	*out = (struct question){.forge = forge, .commit = path, .branch = branch};
	return branch && text_is_name(forge) && payload_is_commit(path) &&
	       text_to_int(repository, &out->repository) && text_to_int(number, &out->number);
}

static int load(json_t **gate, struct db *db, const struct service *service,
		const struct question *question, struct error *err)
{
	int64_t review = 0;
	int found = db_integer(
		&review, db,
		"SELECT v.id FROM reviews v JOIN repositories r ON r.id = v.repository_id"
		" WHERE r.forge = $1 AND r.forge_id = $2 AND v.number = $3 AND v.head = $4",
		ARGS(question->forge, question->repository, question->number, question->commit),
		err);
	return found > 0 ? gate_load(gate, db, service, review, err) : found;
}

void verdict_reply(const struct service *service, const struct http_request *request,
		   struct http_response *response)
{
	auto_free char *path = xstrdup(request->path + strlen(VERDICT_PREFIX));
	struct question question;
	if (!text_equal(request->method, "GET")) {
		http_reply_wrong_method(response, "GET");
		return;
	}
	if (!read_question(&question, path, http_query(request, "target"))) {
		http_reply_problem(response, MHD_HTTP_BAD_REQUEST,
				   "ask for " VERDICT_PREFIX
				   "FORGE/REPOSITORY_ID/NUMBER/COMMIT?target=BRANCH");
		return;
	}
	auto_json json_t *gate = NULL;
	auto_error struct error err = {0};
	/* What we have not heard of looks like what we are reading, so nothing can be guessed. */
	bool is_known =
		STORE_READ(service->store, &err, load(&gate, db, service, &question, &err)) >= 0 &&
		text_equal(json_text(gate, "commit"), question.commit) &&
		text_equal(json_text(gate, "target_branch"), question.branch);
	const char *state = is_known ? json_text(gate, "state") : "pending";
	unsigned status = MHD_HTTP_OK;
	if (text_equal(state, "pending"))
		status = MHD_HTTP_SERVICE_UNAVAILABLE; /* which curl's --retry waits out */
	else if (text_equal(state, "blocked") || text_equal(state, "draft"))
		status = MHD_HTTP_CONFLICT;
	auto_json json_t *answer = json_pack("{ss}", "state", state);
	http_reply_json(response, status, answer);
}
