#include "base/text.h"
#include "base/wire/egress.h"
#include "sandbox/internal.h"

#define MAX_RECORDED_SCRIPT_BYTES 1000
#define MAX_RECORDED_REASON_BYTES 100

static int read_secret(void *context, const char *reference, char **out, struct error *err)
{
	const struct sandbox_callbacks *callbacks =
		&((struct sandbox *)context)->host->options.callbacks;
	if (!callbacks->secret)
		return error_set(err, ERR_INPUT, "%s is needed, and there is no vault", reference);
	return callbacks->secret(callbacks->context, reference, out, err);
}

static void record_egress(void *context, const char *type, json_t *fields)
{
	struct sandbox *sandbox = context;
	if (text_equal(type, "model.usage"))
		sandbox->info.model_usage = model_usage_from_json(fields);
	if (text_equal(type, "model.error")) {
		free(sandbox->info.model_error);
		sandbox->info.model_error = xstrdup(json_text(fields, "message"));
		return;
	}
	sandbox_event(sandbox, type, json_incref(fields));
}

int services_start(struct sandbox *sandbox, struct error *err)
{
	const struct broker_hooks hooks = {read_secret, record_egress, sandbox};
	/* They are no part of the policy, to which a saved VM is bound. */
	auto_json json_t *egress = json_copy(sandbox->policy->egress);
	json_object_set(egress, "registry_charges", sandbox->registry_charges);
	return broker_start(&sandbox->services.broker, sandbox->host->options.launcher, egress,
			    &hooks, err);
}

void services_stop(struct sandbox *sandbox)
{
	broker_stop(STEAL(sandbox->services.broker));
}

int services_accept(struct sandbox *sandbox, const json_t *request)
{
	auto_error struct error ignored = {0};
	struct egress_opening opening;
	if (!text_equal(json_text(request, "kind"), "egress") ||
	    !hex_decode(json_text_or(request, "opening", ""), &opening, sizeof(opening)))
		return -1;
	opening.phase = sandbox->services.phase;
	auto_free char *hex = hex_encode(&opening, sizeof(opening));
	return broker_open_stream(sandbox->services.broker, hex, &ignored);
}

static char *shown(const json_t *message, const char *key, size_t max_bytes)
{
	char *text = text_printable(json_text_or(message, key, ""));
	text[utf8_prefix(text, strlen(text), max_bytes)] = '\0';
	return text;
}

/* It is the guest's own word, so it is bounded, and can never claim that something was allowed. */
static int record_refusal(struct sandbox *sandbox, const json_t *message, struct error *err)
{
	struct egress_opening opening;
	int64_t count = ++sandbox->services.refusals;
	if (!hex_decode(json_text_or(message, "opening", ""), &opening, sizeof(opening)) ||
	    count > EGRESS_MAX_GUEST_REFUSALS + 1)
		return error_set(err, ERR_INPUT, "an unexpected message");
	auto_free char *reason = shown(message, "reason", MAX_RECORDED_REASON_BYTES);
	json_t *fields = egress_describe(&opening, json_text(message, "name"),
					 count > EGRESS_MAX_GUEST_REFUSALS
						 ? "this and later refusals are too many to record"
						 : reason);
	json_set_text(fields, "layer", "guest");
	sandbox_event(sandbox, "egress", fields);
	return 0;
}

static int judge_command(struct sandbox *sandbox, const json_t *message, struct error *err)
{
	int64_t excess = ++sandbox->services.commands - json_int(sandbox->policy->commands, "max");
	if (excess > 1)
		return error_set(err, ERR_LIMIT,
				 "the agent keeps asking for commands past its limit");
	const char *refusal = excess > 0 ? "the limit on commands is reached" : NULL;
	bool on_head = !json_is_false(json_at(message, "on_head"));
	sandbox->ran_head_code |= on_head && !refusal;
	sandbox->services.phase = refusal || !json_flag(message, "setup") ? EGRESS_OTHER_WORK
				  : sandbox->ran_head_code || sandbox->distrusts_base
					  ? EGRESS_CHANGE_SETUP
					  : EGRESS_TARGET_SETUP;

	auto_free char *script = shown(message, "script", MAX_RECORDED_SCRIPT_BYTES);
	sandbox_event(sandbox, "vm.command",
		      json_pack("{ss sI sb sb ss*}", "script", script, "landlock",
				(json_int_t)json_int(message, "landlock"), "on_head", on_head,
				"allowed", !refusal, "reason", refusal));
	auto_json json_t *verdict =
		json_pack("{ss sb ss*}", "type", "verdict", "allowed", !refusal, "reason", refusal);
	return channel_send(sandbox->channel, verdict, err);
}

int services_take_message(struct sandbox *sandbox, const json_t *message, struct error *err)
{
	const struct policy *policy = sandbox->policy;
	const char *type = json_text(message, "type");
	if (text_equal(type, "refusal") && (policy->egress || policy->commands))
		return record_refusal(sandbox, message, err);
	if (text_equal(type, "command") && policy->commands && sandbox->run)
		return judge_command(sandbox, message, err);
	return error_set(err, ERR_INPUT, "an unexpected message");
}
