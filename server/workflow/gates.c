#include "server/workflow/gates.h"

#include "base/log.h"
#include "base/text.h"
#include "server/forge/signature.h"
#include "server/review/publish/publish.h"
#include "server/settings/layers.h"
#include "server/settings/remote.h"
#include "server/store/reviews.h"

#define GATE_COLUMNS                                                                            \
	"SELECT v.number, v.state, v.generation, v.pull_json, v.publish_json, v.repository_id," \
	" r.forge, r.name FROM reviews v JOIN repositories r ON r.id = v.repository_id"
#define IS_OPEN " state NOT IN ('closed', 'merged')"

static int describe(json_t **out, struct db *db, const struct service *service, const json_t *row,
		    struct error *err)
{
	auto_forge_pull struct forge_pull pull = {0};
	auto_json json_t *own = NULL;
	forge_pull_from_json(&pull, json_at(row, "pull"));
	if (!pull.head) {
		*out = json_null();
		return 0;
	}
	if (repository_settings_load(&own, db, json_int(row, "repository_id"), pull.target_branch,
				     err) < 0)
		return -1;
	auto_json json_t *operator_settings = layers_for_repository(
		service->settings, json_text(row, "forge"), json_text(row, "name"));
	auto_json json_t *settings = layers_merge(service->settings, operator_settings, own, NULL);
	const struct publisher publisher = {.pull = &pull,
					    .operator_settings = operator_settings,
					    .settings = settings,
					    .settings_unknown = !own,
					    .generation = json_int(row, "generation")};
	json_t *state = json_at(row, "publish");
	*out = publish_gate(&publisher, json_is_object(state) ? json_incref(state) : NULL,
			    text_equal(json_text(row, "state"), "reviewing"));
	return 0;
}

int gate_load(json_t **out, struct db *db, const struct service *service, int64_t review,
	      struct error *err)
{
	auto_json json_t *row = NULL;
	if (db_row(&row, db, GATE_COLUMNS " WHERE v.id = $1", ARGS(review), err) < 0)
		return -1;
	return describe(out, db, service, row, err);
}

int gates_load_sharing(json_t *gates, struct db *db, const struct task *task, const char *commit,
		       struct error *err)
{
	auto_json json_t *rows = NULL;
	if (db_rows(&rows, db,
		    GATE_COLUMNS
		    " WHERE v.repository_id = $1 AND v.head = $2 AND v.id <> $3 AND" IS_OPEN
		    " ORDER BY v.id",
		    ARGS(json_int(task->review, "repository_id"), commit, task->step.review),
		    err) < 0)
		return -1;
	json_each (row, rows) {
		auto_json json_t *gate = NULL;
		if (describe(&gate, db, task->service, row, err) < 0)
			return -1;
		if (!text_equal(json_text(gate, "commit"), commit))
			continue;
		json_set_int(gate, "number", json_int(row, "number"));
		json_set_text(gate, "source_branch", json_text(row, "pull.source_branch"));
		json_array_append(gates, gate);
	}
	return 0;
}

static bool same_gate(const json_t *a, const json_t *b)
{
	const json_t *first = json_at(a, "gate"), *second = json_at(b, "gate");
	return first == second || json_equal(first, second);
}

int branch_settings_save(struct db *db, const struct task *task, const char *branch,
			 const json_t *own, struct error *err)
{
	int64_t repository = json_int(task->review, "repository_id");
	auto_json json_t *earlier = NULL;
	auto_json json_t *reviews = NULL;
	/* The last valid version stays in force. That there was no file says nothing any more. */
	if (!own)
		return db_exec(db,
			       "DELETE FROM repository_settings WHERE repository_id = $1 AND "
			       "branch = $2 AND settings_json = '{}'",
			       ARGS(repository, branch), err);
	if (repository_settings_load(&earlier, db, repository, branch, err) < 0 ||
	    repository_settings_save(db, repository, branch, own, err) < 0)
		return -1;
	if (!earlier || same_gate(earlier, own))
		return 0;
	if (db_rows(&reviews, db,
		    "SELECT id, pull_json FROM reviews WHERE repository_id = $1 AND id <> $2 AND "
		    "generation > 0 AND" IS_OPEN,
		    ARGS(repository, task->step.review), err) < 0)
		return -1;
	json_each (review, reviews)
		if (text_equal(json_text(review, "pull.target_branch"), branch) &&
		    review_recheck(db, json_int(review, "id"), PRIORITY_LIVE, err) < 0)
			return -1;
	return 0;
}

int branch_settings_read(const struct task *task, const char *branch, struct error *err)
{
	auto_json json_t *own = NULL;
	if (remote_settings_read(&own, &task->target, branch, err) == 0)
		return TASK_WRITE(task, err, branch_settings_save(db, task, branch, own, err)) < 0
			       ? -1
			       : 1;
	if (err->kind == ERR_UNAVAILABLE || err->kind == ERR_CANCELLED)
		return -1;
	log_warning("%s: reading the settings of %s: %s", task->target.repo.name, branch,
		    err->message);
	error_clear(err);
	return 0;
}

static char *digest_of_gates(const struct settings *settings)
{
	auto_json json_t *gates = json_pack("{sO? sO?}", "defaults", settings->defaults.gate.json,
					    "locked", settings->locked);
	const char *pattern;
	json_t *layer;
	json_object_foreach (settings->repositories, pattern, layer)
		if (json_at(layer, "gate"))
			json_object_set(gates, pattern, json_at(layer, "gate"));
	auto_free char *text = json_dumps(gates, JSON_COMPACT);
	return signature_digest(text, strlen(text));
}

int gates_follow_operator(struct db *db, const struct service *service, struct error *err)
{
	auto_json json_t *reviews = NULL;
	auto_free char *digest = digest_of_gates(service->settings);
	int changed = db_exec(
		db,
		"INSERT INTO applied_settings (name, digest) VALUES ('gates', $1)"
		" ON CONFLICT (name) DO UPDATE SET digest = $1 WHERE applied_settings.digest <> $1",
		ARGS(digest), err);
	if (changed <= 0)
		return changed;
	if (db_rows(&reviews, db, "SELECT id FROM reviews WHERE generation > 0 AND" IS_OPEN,
		    NO_ARGS, err) < 0)
		return -1;
	json_each (review, reviews)
		if (review_recheck(db, json_int(review, "id"), PRIORITY_CATCH_UP, err) < 0)
			return -1;
	return 0;
}
