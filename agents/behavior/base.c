#include "agents/behavior/base.h"

#include <inttypes.h>
#include <xxhash.h>

#include "agents/behavior/installed.h"
#include "agents/behavior/trial.h"
#include "agents/ecosystem/projects.h"
#include "base/file.h"

#define CACHE_FD 5
#define MAX_CACHE_BYTES (16 * MIB)

static char *describe_failure(const struct job *job, const struct trial *trial)
{
	auto_free char *failure = trial_describe_failure(trial),
		       *refusal = trial_describe_refusal(trial, job);
	const char *test = json_object_iter_key(json_object_iter(trial->failures));
	return test ? xformat("on the base, %s, failing `%s`%s", failure, test, refusal)
		    : xformat("on the base, %s%s", failure, refusal);
}

/* `installs` has, by key, what was seen when each kept set of dependencies was installed. A head
 * that installs anew will do that again. */
static json_t *list_sightings(const struct trial *trial, json_t *installs, const char *key)
{
	json_t *all = json_array();
	for (size_t i = 0; i < SEEN_COUNT; i++) {
		json_array_append(all, trial->seen[i]);
		json_object_update_missing(trial->seen[i],
					   json_array_get(json_object_get(installs, key), i));
	}
	if (trial->installed && !trial->in_setup)
		json_object_set(installs, key, all);
	return all;
}

static int run_base(json_t **out, struct job *job, const json_t *project, json_t *installs,
		    struct error *err)
{
	if (!json_text(project, "test") || changeset_info(job->set)->empty_base) {
		*out = json_pack("{ss}", "reason", "there is no base");
		return 0;
	}
	auto_trial struct trial base = {0};
	auto_free char *key = NULL;
	if (installed_key(&key, job, project, TREE_BASE, err) < 0)
		return -1;
	auto_free char *restore =
		json_object_get(installs, key) ? installed_bring_back(project, key) : NULL;
	if (trial_run(&base, job, project, &(struct trial_plan){"base", .restore = restore}, err) <
	    0)
		return -1;
	bool kept = false, is_worth_keeping = json_flag(job->request, "base_only") ||
					      json_flag(project, "is_detected");
	auto_free char *put_aside = installed_put_aside(project, key);
	if (json_text(project, "setup") && !base.in_setup && is_worth_keeping &&
	    script_try(&kept, job, project, &(struct script){put_aside, .side = "base"}, err) < 0)
		return -1;
	auto_free char *reason = base.failed ? describe_failure(job, &base) : NULL;
	*out = json_pack("{so sb sI sO ss* ss sb}", "seen", list_sightings(&base, installs, key),
			 "tested", !base.failed || trial_is_whole(&base), "ran",
			 (json_int_t)base.tally.ran, "failures", base.failures, "kept",
			 kept ? key : NULL, "excerpt", base.excerpt, "installed", base.installed);
	if (reason)
		json_object_set_new(*out, "reason", json_clean_string(reason));
	return 0;
}

/* All that a result depends on, but the image and the policy, to which a saved VM is bound. */
static char *key_of(const struct job *job, const json_t *project)
{
	auto_buf struct buf key = BUF_INIT(MAX_CACHE_BYTES);
	buf_printf(&key, "%s %lld ", changeset_info(job->set)->ids[TREE_BASE],
		   (long long)script_timeout_ms(job));
	json_each (known, json_at(job->settings, "behavior.known_failures"))
		buf_add_json(&key, known);
	buf_add_json(&key, project);
	XXH128_hash_t hash = XXH3_128bits(key.data, key.len);
	return xformat("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

/* NULL when there is none. */
static json_t *read_cache(void)
{
	auto_error struct error absent = {0};
	auto_buf struct buf text = BUF_INIT(MAX_CACHE_BYTES);
	if (lseek(CACHE_FD, 0, SEEK_SET) < 0 || buf_read_all(&text, CACHE_FD, &absent) < 0)
		return NULL;
	return json_loadb(buf_text(&text), text.len, 0, NULL);
}

static int write_cache(const json_t *results, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(MAX_CACHE_BYTES);
	buf_add_json(&text, results);
	if (ftruncate(CACHE_FD, 0) < 0 || lseek(CACHE_FD, 0, SEEK_SET) < 0)
		return error_errno(err, "keeping the base's results");
	return buf_check(&text, err) < 0 ? -1 : fd_write_all(CACHE_FD, text.data, text.len, err);
}

/* Results that fit in a record spare the host the saving of this VM. */
static void offer_results(struct job *job, json_t *results)
{
	auto_json json_t *record = json_pack("{ss sO}", "type", "base_results", "results", results);
	if (json_dumpb(record, NULL, 0, JSON_COMPACT) < FINDING_MAX_RECORD_BYTES / 2)
		job->sink(record, job->sink_context);
}

int bases_obtain(json_t **out, struct job *job, const json_t *projects, struct error *err)
{
	bool saving = json_flag(job->request, "base_only");
	auto_json json_t *earlier = read_cache(), *bases = json_array();
	auto_json json_t *cache = json_pack("{s{} s{}}", "results", "installs");
	json_object_update(json_at(cache, "installs"), json_at(earlier, "installs"));
	json_object_update(json_at(earlier, "results"), json_at(job->request, "base_results"));
	bool has_more_than_results = false;
	json_each (chosen, projects) {
		auto_json json_t *project = NULL;
		if (project_in_tree(&project, job, chosen, TREE_BASE, err) < 0)
			return -1;
		auto_free char *key = key_of(job, project);
		json_t *base = json_object_get(json_at(earlier, "results"), key);
		/* A base that failed, perhaps for a registry's outage, is tried again at each push.
		 */
		if (base && !(saving && json_at(base, "reason"))) {
			json_incref(base);
		} else {
			if (run_base(&base, job, project, json_at(cache, "installs"), err) < 0)
				return -1;
			/* A build that ran out of time carries on from its caches. */
			has_more_than_results |=
				json_flag(base, "installed") || !json_flag(base, "tested");
		}
		json_object_set(json_at(cache, "results"), key, base);
		json_array_append_new(bases, base);
	}
	if (saving && write_cache(cache, err) < 0)
		return -1;
	if (saving && !has_more_than_results)
		offer_results(job, json_at(cache, "results"));
	*out = STEAL(bases);
	return 0;
}
