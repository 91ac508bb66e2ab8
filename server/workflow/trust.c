#include "server/workflow/trust.h"

#include "base/text.h"

static int forgive_refusal(int status, struct error *err)
{
	if (status < 0 && (err->kind == ERR_UNAVAILABLE || err->kind == ERR_CANCELLED))
		return -1;
	error_clear(err);
	return 0;
}

int trust_user(bool *trusted, const struct task *task, const struct forge_user *user,
	       struct error *err)
{
	enum forge_access access = FORGE_ACCESS_NONE;
	int status = forge_get_access(&task->target, user, &access, err);
	*trusted = status == 0 && access >= FORGE_ACCESS_WRITE;
	return forgive_refusal(status, err);
}

int trust_head(bool *trusted, const struct task *task, struct error *err)
{
	const struct forge_pull *pull = &task->pull;
	*trusted = json_int(task->scan, "vouched") &&
		   text_equal(json_text(task->scan, "head"), pull->head);
	if (*trusted)
		return 0;
	if (trust_user(trusted, task, &pull->author, err) < 0)
		return -1;
	if (!*trusted || !pull->from_fork)
		return 0;
	/* Anyone can open a pull request from another's fork, whose owner then chooses the code. */
	return forgive_refusal(forge_author_owns_fork(&task->target, pull, trusted, err), err);
}
