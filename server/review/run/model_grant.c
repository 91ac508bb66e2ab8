#include "server/review/run/model_grant.h"

#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/wire/egress.h"
#include "schema/catalogue.h"
#include "server/review/run/agent_policy.h"
#include "server/review/run/egress_settings.h"

#define MODEL_HOST "model.bulkhead.internal"
#define MIN_CONTEXT_TOKENS 2000
#define TOKENS_PER_PRICE 1e6
#define OUTSIDERS_PERCENT_OF_DAY 25
#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

static json_t *new_endpoint(const json_t *entry, const char *agent, const char *name,
			    const char *url, const char *path)
{
	return json_pack("{ss s[s] ss s[s] s[s] ss* ss ss sO*}", "name", name, "agents", agent,
			 "url", url, "methods", "POST", "paths", path, "secret",
			 json_text(entry, "key"), "auth", "bearer", "header", "Authorization",
			 "allow_addresses", json_at(entry, "allow_addresses"));
}

/* OpenAI's newer models refuse the old name, and some other servers ignore the new one. */
static const char *chat_output_field(const json_t *model)
{
	const char *url = json_text(model, "url");
	bool renamed = strstr(url, ".openai.com") || strstr(url, ".azure.com");
	return json_text_or(model, "output_field",
			    renamed ? "max_completion_tokens" : "max_tokens");
}

static void add_model(json_t *endpoints, json_t *told, const json_t *model, const char *agent,
		      int64_t budget)
{
	const char *protocol = json_text(model, "protocol");
	bool anthropic = text_equal(protocol, "anthropic");
	bool responses = text_equal(protocol, "responses");
	const char *path = anthropic ? "/messages" : responses ? "/responses" : "/chat/completions";
	const char *output_field = anthropic   ? "max_tokens"
				   : responses ? "max_output_tokens"
					       : chat_output_field(model);
	json_t *endpoint = new_endpoint(model, agent, MODEL_HOST, json_text(model, "url"), path);
	if (anthropic) {
		json_set_text(endpoint, "auth", "raw");
		json_set_text(endpoint, "header", "X-Api-Key");
	}
	/* Unless told not to, OpenAI keeps the conversation, and so the code. */
	json_t *fields = responses ? json_pack("{sbs[s]}", "store", false, "include",
					       "reasoning.encrypted_content")
				   : json_object();
	json_object_update_new(fields, json_deep_copy(json_at(model, "request")));
	json_object_set_new(endpoint, "model",
			    json_pack("{ss sO ss sO sI sb so}", "protocol", protocol, "name",
				      json_at(model, "name"), "output_key", output_field,
				      "output_tokens", json_at(model, "output_tokens"), "budget",
				      (json_int_t)budget, "mark_cache",
				      anthropic && json_flag(model, "cache"), "fields", fields));
	json_array_append_new(endpoints, endpoint);
	/* A small budget gets small parts of the diff, rather than one that it cannot afford. */
	json_int_t context =
		MIN_OF(json_int(model, "context_tokens"), MAX_OF(budget, MIN_CONTEXT_TOKENS));
	json_object_update_new(told, json_pack("{sssssOsIsOs[]}", "host", MODEL_HOST, "path", path,
					       "protocol", json_at(model, "protocol"),
					       "context_tokens", context, "timeout_seconds",
					       json_at(model, "timeout_seconds"), "mcp"));
	json_set_int(told, "budget", budget);
}

static void add_mcp(json_t *endpoints, json_t *told, const json_t *server, const char *agent)
{
	const char *url = json_text(server, "url"), *authority = strstr(url, "://");
	const char *path = authority ? strchrnul(authority + strlen("://"), '/') : "";
	auto_free char *origin = xmemdup(url, strlen(url) - strlen(path));
	auto_free char *host = xformat("mcp-%zu.bulkhead.internal", json_array_size(endpoints));
	path = *path ? path : "/";
	json_t *endpoint = new_endpoint(server, agent, host, origin, path);
	json_object_set_new(endpoint, "mcp", json_pack("{sO}", "tools", json_at(server, "tools")));
	json_array_append_new(endpoints, endpoint);
	json_array_append_new(json_at(told, "mcp"), json_pack("{sssssOsO}", "host", host, "path",
							      path, "name", json_at(server, "name"),
							      "tools", json_at(server, "tools")));
}

/* They go the way of the operator's own endpoints, with the same checks, proxy and limits. */
static int as_egress(json_t **out, const struct settings *settings, json_t *endpoints,
		     const char *agent, struct error *err)
{
	auto_json json_t *own = json_pack("{so}", "egress", json_deep_copy(settings->egress.json));
	json_object_del(json_at(own, "egress"), "grants");
	json_object_set(json_at(own, "egress"), "endpoints", endpoints);
	const struct egress_scope scope = {.agent = agent, .trusted = true};
	struct settings narrowed;
	settings_fill(&narrowed, own);
	if (egress_policy_from_settings(out, &narrowed, &scope, err) == 0)
		return 0;
	auto_free char *message = STEAL(err->message);
	const char *detail = strstr(message, ": ");
	return error_set(err, ERR_INPUT, "model or mcp%s", detail ? detail : "");
}

static int check_request_fields(const json_t *model, struct error *err)
{
	static const char *const ours[] = {
		"model",
		"messages",
		"input",
		"system",
		"instructions",
		"tools",
		"stream",
		"background",
		"max_tokens",
		"max_completion_tokens",
		"max_output_tokens",
	};
	for (size_t i = 0; i < COUNT_OF(ours); i++)
		if (json_object_get(json_at(model, "request"), ours[i]))
			return error_set(err, ERR_INPUT,
					 "model.request cannot set %s, which is Bulkhead's to set",
					 ours[i]);
	if (json_int(model, "request.thinking.budget_tokens") >= json_int(model, "output_tokens"))
		return error_set(err, ERR_INPUT,
				 "model.request.thinking.budget_tokens must be below "
				 "model.output_tokens");
	return 0;
}

int model_settings_check(const struct settings *settings, struct error *err)
{
	if (!settings->model.json)
		return 0;
	if (check_request_fields(settings->model.json, err) < 0)
		return -1;
	auto_json json_t *endpoints = json_array();
	auto_json json_t *told = json_object();
	auto_json json_t *egress = NULL;
	add_model(endpoints, told, settings->model.json, "any", 0);
	json_each (server, settings->mcp)
		add_mcp(endpoints, told, server, "any");
	return as_egress(&egress, settings, endpoints, "any", err);
}

static void tell_address(json_t *endpoint, const json_t *egress)
{
	json_set_int(endpoint, "address", egress_address(egress, json_text(endpoint, "host")));
}

bool model_is_granted(const struct settings *settings, const struct plan *plan, const char *agent)
{
	const json_t *model = settings->model.json;
	if (!model || json_at(model, "agents"))
		return json_contains_text(json_at(model, "agents"), agent);
	const struct agent_entry *entry = catalogue_agent(agent);
	return entry->consults_model || (entry->consults_model_when_named && !plan->default_agents);
}

/* The agents run side by side, so each has an equal share. */
static int64_t share(const struct settings *settings, const struct plan *plan, bool trusted)
{
	const json_t *model = settings->model.json;
	int64_t sharers = 0;
	json_each (name, plan->agents)
		sharers += model_is_granted(settings, plan, json_string_value(name));
	int64_t tokens = json_int(model, "review_tokens");
	return (trusted ? tokens : MIN_OF(tokens, json_int(model, "outsider_tokens"))) /
	       MAX_OF(sharers, 1);
}

/* Each push renews an outsider's budget, so they stop early and the rest of the day is members'. */
static int64_t day_ceiling(const struct settings *settings, bool trusted)
{
	int64_t tokens = settings->model.day_tokens;
	return trusted ? tokens : tokens * OUTSIDERS_PERCENT_OF_DAY / 100;
}

int model_grant_open(struct model_grant *out, struct policy *policy, json_t *job,
		     const struct settings *settings, const struct plan *plan, struct error *err)
{
	const json_t *model = settings->model.json;
	bool trusted = !is_outsiders(plan);
	struct model_grant grant = {
		settings, clock_wall_ms() / DAY_MS, share(settings, plan, trusted),
		out->ledger.charge ? out->ledger : token_ledger_in_file(settings)};
	if (grant.ledger.charge(grant.ledger.context, grant.day, day_ceiling(settings, trusted),
				&grant.tokens, err) < 0)
		return -1;
	*out = grant;

	auto_json json_t *endpoints = json_array();
	auto_json json_t *told = json_object();
	auto_json json_t *egress = NULL;
	add_model(endpoints, told, model, policy->agent, grant.tokens);
	json_each (server, trusted ? settings->mcp : NULL)
		if (!json_at(server, "agents") ||
		    json_contains_text(json_at(server, "agents"), policy->agent))
			add_mcp(endpoints, told, server, policy->agent);
	if (as_egress(&egress, settings, endpoints, policy->agent, err) < 0)
		return -1;
	json_array_extend(json_at(egress, "destinations"), json_at(policy->egress, "destinations"));
	json_decref(policy->egress);
	policy->egress = STEAL(egress);
	policy->limits.timeout_ms += (uint32_t)json_int(model, "timeout_seconds") * 1000;

	tell_address(told, policy->egress);
	json_each (server, json_at(told, "mcp"))
		tell_address(server, policy->egress);
	json_object_set(job, "model", told);
	return 0;
}

void model_describe_usage(json_t *outcome, const struct model_usage *used,
			  const struct settings *settings)
{
	const json_t *prices = settings->model.prices.json;
	json_set_int(outcome, "tokens", used->total);
	if (used->cache_read)
		json_set_int(outcome, "cached_tokens", used->cache_read);
	if (!prices)
		return;
	int64_t input = used->total - used->output - used->cache_read - used->cache_written;
	const struct {
		const char *price;
		int64_t tokens;
	} shares[] = {{"input", input},
		      {"output", used->output},
		      {"cached_input", used->cache_read},
		      {"cache_write", used->cache_written}};
	double millionths = 0;
	for (size_t i = 0; i < COUNT_OF(shares); i++) {
		const json_t *price = json_at(prices, shares[i].price);
		millionths += (double)shares[i].tokens *
			      json_number_value(price ? price : json_at(prices, "input"));
	}
	json_object_set_new(outcome, "cost", json_real(millionths / TOKENS_PER_PRICE));
	json_set_text(outcome, "currency", json_text(prices, "currency"));
}

void model_grant_close(const struct model_grant *grant, int64_t used)
{
	auto_error struct error err = {0};
	int64_t change = used - grant->tokens;
	if (grant->settings &&
	    grant->ledger.charge(grant->ledger.context, grant->day,
				 day_ceiling(grant->settings, true), &change, &err) < 0)
		log_warning("counting the model's tokens: %s", err.message);
}
