#include "agents/behavior/base.h"

#include "agents/behavior/installed.h"
#include "agents/behavior/trial.h"
#include "base/file.h"

#define CACHE_FD 5
#define MAX_CACHE_BYTES (16 * MIB)

/* A missing grant is the usual reason for a base to fail. */
static char *describe_refusal(const struct trial *trial)
{
	const char *name;
	json_t *seen;
	json_object_foreach (trial->seen[SEEN_NAME], name, seen)
		if (!json_flag(seen, "allowed"))
			return xformat(" (the operator has not granted `%.253s`)", name);
	return xstrdup("");
}

static json_t *list_sightings(const struct trial *trial)
{
	json_t *all = json_array();
	for (size_t i = 0; i < SEEN_COUNT; i++)
		json_array_append(all, trial->seen[i]);
	return all;
}

static int keep_base(json_t **out, const struct trial *base, struct job *job, const json_t *project,
		     struct error *err)
{
	bool kept = false;
	auto_free char *script = json_flag(job->request, "base_only") && json_text(project, "setup")
					 ? installed_put_aside(project)
					 : NULL;
	if (script && trial_follow_up(&kept, job, project, script, err) < 0)
		return -1;
	*out = json_pack("{so sb sb sI}", "seen", list_sightings(base), "kept", kept, "tested",
			 true, "ran", (json_int_t)base->tally.ran);
	return 0;
}

static int run_base(json_t **out, struct job *job, const json_t *project, struct error *err)
{
	auto_trial struct trial base = {0};
	if (!json_text(project, "test") || changeset_info(job->set)->empty_base) {
		*out = json_pack("{ss}", "reason", "there is no base");
		return 0;
	}
	if (trial_run(&base, job, project, "base", NULL, err) < 0)
		return -1;
	if (!base.failed_script)
		return keep_base(out, &base, job, project, err);
	auto_free char *failure = trial_describe_failure(&base), *refusal = describe_refusal(&base);
	const char *test = json_object_iter_key(json_object_iter(base.failures));
	auto_free char *reason =
		xformat("on the base, %s%s%s%s%s", failure, test ? ", failing `" : "",
			test ? test : "", test ? "`" : "", refusal);
	bool tested = !base.in_setup && !base.timed_out && !base.tally.cut_short &&
		      json_object_size(base.failures);
	*out = json_pack("{ss so so sb sI sO}", "excerpt", base.excerpt, "reason",
			 json_clean_string(reason), "seen", list_sightings(&base), "tested", tested,
			 "ran", (json_int_t)base.tally.ran, "failures", base.failures);
	return 0;
}

/* All that a result depends on, but the image and the policy, to which a saved VM is bound. */
static char *key_of(const struct job *job, const json_t *project)
{
	auto_buf struct buf key = BUF_INIT(MAX_CACHE_BYTES);
	buf_printf(&key, "%s %lld ", changeset_info(job->set)->ids[TREE_BASE],
		   (long long)json_int(job->settings, "behavior.timeout_seconds"));
	buf_add_json(&key, project);
	return buf_detach(&key);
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

int bases_obtain(json_t **out, struct job *job, struct error *err)
{
	bool saving = json_flag(job->request, "base_only");
	auto_json json_t *earlier = read_cache(), *results = json_object(), *bases = json_array();
	json_each (project, json_at(job->request, "projects")) {
		auto_free char *key = key_of(job, project);
		json_t *base = json_object_get(earlier, key);
		/* A base that failed, perhaps for a registry's outage, is tried again at each push.
		 */
		if (base && !(saving && json_at(base, "reason")))
			json_incref(base);
		else if (run_base(&base, job, project, err) < 0)
			return -1;
		json_object_set(results, key, base);
		json_array_append_new(bases, base);
	}
	if (saving && write_cache(results, err) < 0)
		return -1;
	*out = STEAL(bases);
	return 0;
}
