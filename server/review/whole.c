/* A review from the plan to the report, in one process. */
#include <pthread.h>

#include "base/log.h"
#include "server/review/run/consult.h"

struct lane {
	const struct review_host *host;
	const json_t *fetched;
	const struct plan *plan;
	struct review_run run;
	struct consult_background background;
	pthread_t thread;
	bool started;
	json_t *result;
};

static void consult_model(const struct lane *lane)
{
	auto_error struct error err = {0};
	auto_json json_t *consulted = NULL;
	log_info("%s: asking the model", lane->run.agent);
	if (consult_review(&consulted, lane->host, lane->fetched, lane->plan, lane->result,
			   &lane->background, &lane->run, &err) < 0)
		consulted = review_failed_agent(lane->run.agent, err.message);
	consult_merge(lane->result, consulted);
}

static void *run_lane(void *context)
{
	struct lane *lane = context;
	auto_error struct error err = {0};
	if (review_run_agent(&lane->result, lane->host, lane->fetched, lane->plan, &lane->run,
			     &err) < 0)
		lane->result = review_failed_agent(lane->run.agent, err.message);
	if (consult_is_due(lane->result))
		consult_model(lane);
	if (json_text(lane->result, "error"))
		log_warning("%s: %s", lane->run.agent, json_text(lane->result, "error"));
	else
		log_info("%s: done in %lld ms", lane->run.agent,
			 (long long)json_int(lane->result, "ms"));
	return NULL;
}

int review_whole(struct report **out, const struct review_host *host,
		 const struct review_subject *subject, const json_t *fetched,
		 const struct cancel *cancel, struct error *err)
{
	auto_json json_t *stored = NULL;
	if (review_plan(&stored, host, subject, fetched, err) < 0)
		return -1;
	const struct plan plan = plan_view(stored);

	const json_t *agents = plan.agents;
	auto_free struct lane *lanes = xcalloc(json_array_size(agents), sizeof(*lanes));
	json_each (agent, agents) {
		struct lane *lane = &lanes[agent_index];
		*lane = (struct lane){host, fetched, &plan,
				      .run = {.agent = json_string_value(agent), .cancel = cancel},
				      .background.intent = subject->intent};
		lane->started = pthread_create(&lane->thread, NULL, run_lane, lane) == 0;
		if (!lane->started)
			run_lane(lane);
	}
	auto_json json_t *results = json_array();
	for (size_t i = 0; i < json_array_size(agents); i++) {
		if (lanes[i].started)
			pthread_join(lanes[i].thread, NULL);
		json_array_append_new(results, lanes[i].result);
	}
	if (cancel_requested(cancel))
		return error_set(err, ERR_CANCELLED, "interrupted");
	return review_consolidate(out, host, fetched, &plan, results, err);
}
