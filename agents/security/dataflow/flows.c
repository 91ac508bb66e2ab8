#include "agents/security/dataflow/flows.h"

#include <inttypes.h>

#include "agents/code/traits.h"
#include "agents/flow/backtracking.h"
#include "agents/job/hash.h"
#include "agents/job/words.h"
#include "agents/lang/template/template.h"
#include "agents/security/dataflow/development.h"
#include "base/text.h"

#define MAX_TOKENS_BYTES (8 * KIB)
#define MAX_GRAVITY (2 * SEVERITY_CRITICAL + 2)

/* Where the dangerous string was put together, which tells apart the callers of one wrapper. */
static const struct step *last_build(const struct step *step)
{
	while (step && step->kind != STEP_BUILD)
		step = step->previous;
	return step;
}

/* A library's function that sets or merges by the keys that its caller gives. */
static bool pollutes_by_design(const struct hit *hit)
{
	const struct step *source = first_step(hit->taint.trace);
	bool walks_keys = false;
	for (const struct path *id = hit->taint.id; id; id = id->parent)
		walks_keys |= words_contain("keys split", id->name);
	walks_keys |= name_has_word(source->name, "path keys");
	return hit->sink == NAME("[][]") && walks_keys && source->at->kind == FORM_PARAMETER &&
	       name_has_word(hit->symbol, "merge extend assign defaults mixin set unflatten") &&
	       !strstr(hit->file->code, "__proto__");
}

static bool is_unsafe_by_shape(const struct hit *hit)
{
	return hit->flaw && hit->taint.trace && hit->taint.origin == FROM_PARAMETER &&
	       !(hit->taint.safe & hit->flaw->bit) &&
	       source_role(hit->file) == FILE_ROLE_PRODUCTION &&
	       (hit->sink == NAME("<quoted>") || pollutes_by_design(hit));
}

static int severity_of(const struct hit *hit)
{
	const struct taint *taint = &hit->taint;
	int own = hit->rule && hit->rule->kind != RULE_HANDLER ? hit->rule->severity : -1;
	if (!taint->trace && taint->flags & TAINT_ASSUMED)
		return SEVERITY_LOW;
	if (!taint->trace)
		return own >= 0 ? own : (int)hit->flaw->severity;
	int severity = MIN_OF(hit->flaw->from[taint->origin], taint->severity);
	if (is_unsafe_by_shape(hit))
		return SEVERITY_MEDIUM;
	if (taint->origin == FROM_PARAMETER && !(taint->flags & TAINT_EXPORTED))
		return -1;
	/* Running a command that is passed in whole may be what the function is for. */
	if (taint->origin == FROM_PARAMETER && !(taint->flags & TAINT_BUILT))
		severity = MIN_OF(severity, SEVERITY_LOW);
	return own >= 0 ? MIN_OF(own, severity) : severity;
}

/* As for a request, but never critical: it takes two steps, and often an account. A stored address
 * is mostly there to be visited. */
static int severity_if_stored(const struct hit *hit)
{
	if (!record_of(hit->taint.id) || !hit->rule || hit->rule->role != ROLE_DANGER)
		return -1;
	int severity = MIN_OF(hit->flaw->from[FROM_REQUEST],
			      hit->flaw->at_start ? SEVERITY_LOW : SEVERITY_HIGH);
	return hit->rule->severity >= 0 ? MIN_OF(severity, hit->rule->severity) : severity;
}

/* A file's name in the head, so that both sides agree across a rename. */
static const char *head_path(const struct project *project, const char *path)
{
	const struct change *change =
		project->tree == TREE_BASE ? changeset_change_from(project->job->set, path) : NULL;
	return change ? change->path : path;
}

static const char *key_of(const char *flaw, const char *a, const char *b, const char *c)
{
	auto_free char *key = xformat("%s\n%s\n%s\n%s", flaw, a, b, c);
	return name_of(key);
}

static char *tokens_of(const struct hit *hit)
{
	const struct step *source = first_step(hit->taint.trace),
			  *build = last_build(hit->taint.trace);
	auto_buf struct buf tokens = BUF_INIT(MAX_TOKENS_BYTES);
	buf_add_form(&tokens, hit->at);
	buf_truncate(&tokens, tokens.len);
	if (build && build->symbol != hit->symbol)
		buf_printf(&tokens, " <- %s", build->symbol);
	if (source) {
		buf_add_text(&tokens, " <- ");
		buf_add_form(&tokens, source->at);
	}
	/* The call may hold a secret. */
	return xformat("%016" PRIx64, hash_add(HASH_START, buf_text(&tokens), tokens.len));
}

static void set_keys(struct flow *flow, const struct project *project, const struct hit *hit,
		     const char *tokens)
{
	const struct step *source = first_step(hit->taint.trace),
			  *build = last_build(hit->taint.trace);
	const char *flaw = hit->flaw->name, *path = head_path(project, hit->file->path);
	auto_free char *from =
		xformat("%s %s", source ? head_path(project, source->file->path) : "",
			source ? source->symbol : "");
	auto_free char *sink = xformat("%s %s", path, hit->symbol);
	auto_free char *place =
		xformat("%u %u %s %u", hit->at->start, hit->at->end, build ? build->file->path : "",
			build ? build->at->line : 0);
	flow->keys[KEY_EXACT] = key_of(flaw, sink, from, tokens);
	flow->keys[KEY_MOVED] = key_of(flaw, hit->sink, "", tokens);
	flow->keys[KEY_EDITED] =
		key_of(flaw, from, source ? "" : sink,
		       source && source->name && !flow->has_parameter ? "" : hit->sink);
	flow->keys[KEY_PARAMETER] =
		key_of(flaw, from, source && source->name ? source->name : "", "");
	flow->keys[KEY_PLACE] = key_of(flaw, path, place, "");
}

static bool is_newly_shipped(const struct flows *flows, const struct source *file)
{
	return flows->shipped && map_get(flows->shipped, file->path);
}

/* Nothing in tests or in an ignored file; otherwise by severity, and less behind a weak check. */
static unsigned gravity_of(const struct flows *flows, const struct hit *hit, int severity,
			   const char *source_path)
{
	if (severity < 0 || source_is_test(hit->file) ||
	    source_is_test(view_find(hit->file->view, source_path)) ||
	    (job_ignores(flows->project->job, hit->file->path) &&
	     !is_newly_shipped(flows, hit->file)))
		return 0;
	return 2 * (unsigned)severity + (hit->taint.safe & hit->flaw->hindered_by ? 1 : 2);
}

/* An unsafe call that no other file's values have a part in. */
static bool stands_alone(const struct hit *hit)
{
	const struct form *value = form_value(hit->at);
	return !hit->rule->when || (value->kind != FORM_NONE && value->kind <= FORM_NULL);
}

/* Only at the end of its way is input known to be a password. */
static bool hashes_other_data(const struct hit *hit)
{
	return hit->taint.trace && text_equal(hit->flaw->name, "weak-hash") &&
	       hit->rule->severity != SEVERITY_LOW && !taint_is_password(&hit->taint);
}

/* These flaws need a victim, whose browser no page can make name another host. */
static bool needs_forged_host(const struct hit *hit)
{
	bool names_host = false;
	if (hit->taint.origin != FROM_REQUEST ||
	    !words_contain("xss open-redirect", hit->flaw->name))
		return false;
	for (const struct path *id = hit->taint.id; id; id = id->parent) {
		names_host |= name_has_word(id->name, "x-forwarded http-host") ||
			      (!strcasecmp(id->name, "host") && id->parent &&
			       name_has_word(id->parent->name, "header headers"));
	}
	return names_host;
}

static bool is_one_line(const struct hit *hit)
{
	bool is_header = false;
	if (text_equal(hit->flaw->name, "log-injection"))
		for (const struct path *id = hit->taint.id; id; id = id->parent)
			is_header |= name_has_word(
				id->name,
				"header headers meta cookie cookies agent access-route url");
	return is_header;
}

/* Data that can hold no code, such as digits, makes no slow pattern either. */
static bool makes_plain_pattern(const struct rules *rules, const struct hit *hit)
{
	return hit->taint.trace && !hit->slow_input && !(hit->taint.safe & hit->flaw->bit) &&
	       text_equal(hit->flaw->name, "redos") &&
	       is_harmless(rules, &(struct taint){.safe = hit->taint.safe},
			   rules_flaw(rules, "code-injection"));
}

/* These encoders leave `</script>` as it is. That is harmless in a response of JSON, not in a page.
 */
static bool prints_bare_json(const struct hit *hit)
{
	const struct path *id = hit->taint.id;
	return (hit->sink == NAME(TEMPLATE_RAW) || hit->taint.place & PLACE_MARKUP) && id &&
	       id->parent && words_contain("dumps stringify", id->name) &&
	       !name_has_word(id->parent->name, "escape clean sanitize int float number") &&
	       !(hit->taint.safe & hit->flaw->hindered_by);
}

void flows_add(const struct hit *found, void *context)
{
	struct flows *flows = context;
	struct hit judged = *found, *hit = &judged;
	if (hit->flaw && prints_bare_json(hit))
		hit->taint.safe &= ~hit->flaw->bit;
	bool is_by_shape = is_unsafe_by_shape(hit);
	if (!hit->flaw || hashes_other_data(hit) || needs_forged_host(hit) || is_one_line(hit) ||
	    makes_plain_pattern(flows->project->rules, hit) ||
	    (hit->sink == NAME("<quoted>") && !is_by_shape) ||
	    hit->flaw == &flows->project->rules->storing ||
	    (hit->flaw->only_in_production && is_for_development(hit->file, hit->at)) ||
	    ((hit->slow_input || text_starts_with(hit->flaw->name, "weak-")) &&
	     source_role(hit->file) > FILE_ROLE_AUXILIARY))
		return;
	const struct step *source = first_step(hit->taint.trace);
	int severity = severity_of(hit);
	struct flow flow = {
		.status = hit->taint.safe & hit->flaw->bit ? FLOW_PROTECTED
			  : severity < 0                   ? FLOW_LATENT
							   : FLOW_OPEN,
		.has_parameter = source && hit->taint.origin == FROM_PARAMETER,
		.is_by_shape = is_by_shape,
		.slow_pattern = hit->slow_input,
		.has_input = source,
		.hindered = hit->taint.safe & hit->flaw->hindered_by,
		.flaw = hit->flaw,
		.taint = {.safe = hit->taint.safe,
			  .flags = hit->taint.flags,
			  .place = hit->taint.place},
		.severity_if_stored = severity_if_stored(hit),
		.input_id = hit->taint.id,
		.entry = flows->entry,
		.source_path = source ? source->file->path : hit->file->path,
	};
	flow.gravity = gravity_of(flows, hit, severity, flow.source_path);
	bool head = flows->project->tree == TREE_HEAD;
	const struct change *change = changeset_change(flows->project->job->set, flow.source_path);
	if (head && !source && !change && !is_newly_shipped(flows, hit->file) && stands_alone(hit))
		return;
	if (head && (flow.status == FLOW_PROTECTED || flow.hindered) && flow.has_parameter &&
	    change) {
		set_keys(&flow, flows->project, hit, "");
		map_put(&flows->still_protected, flow.keys[KEY_PARAMETER], flows);
	}
	if (flow.status == FLOW_PROTECTED
		    ? head || !flow.has_parameter
		    : flow.status == FLOW_LATENT && head && flow.severity_if_stored < 0 &&
			      (!change || !change->old_file))
		return;
	auto_free char *tokens = tokens_of(hit);
	set_keys(&flow, flows->project, hit, tokens);
	/* A flow that passes through several files is met from each of them. */
	const uintptr_t identity[] = {
		(uintptr_t)flow.keys[KEY_PLACE],
		flow.status,
		flow.gravity,
		flow.hindered,
		(uintptr_t)(flow.has_parameter ? flow.keys[KEY_PARAMETER] : NULL),
		(uintptr_t)(flow.has_parameter ? flow.input_id : NULL),
		(uintptr_t)(source ? source->symbol : NULL),
		(uintptr_t)flow.source_path};
	struct map_entry *seen = map_insert(&flows->seen, identity, sizeof(identity));
	if (seen->value)
		return;
	seen->value = flows;
	if (head) {
		describe_hit(&flow.finding, hit);
		set_cause(&flow, hit);
		flow.nowhere = hit->rule ? hit->rule->nowhere : NULL;
		if (hit->slow_input) {
			auto_free char *message = flow.finding.message;
			auto_free char *input = slow_input_describe(hit->slow_input);
			flow.finding.message = xformat("%s %s", message, input);
		}
		flow.finding.severity = severity < 0 ? MIN_OF(hit->flaw->severity, SEVERITY_MEDIUM)
						     : (enum severity)severity;
		/* Such patterns are everywhere, and an old one is not this change's to mend. */
		if (hit->slow_input && hit->slow_input->by_restarts &&
		    !changed_step(&(struct step){.file = hit->file, .at = hit->at}))
			flow.finding.severity = SEVERITY_LOW;
		/* A bundle is mostly other people's libraries, and is not mended in place. */
		if (flow.finding.severity == SEVERITY_MEDIUM && source_is_built_bundle(hit->file))
			flow.finding.severity = SEVERITY_LOW;
		flow.finding.symbol = xstrdup(hit->symbol);
		flow.finding.tokens = STEAL(tokens);
	}
	vec_push(&flows->items, flow);
}

static struct map_entry *tally(struct map *counts, const struct flow *flow, enum flow_key key,
			       unsigned gravity)
{
	const uintptr_t entry[] = {(uintptr_t)flow->keys[key], flow->status, flow->has_parameter,
				   gravity};
	return map_insert(counts, entry, sizeof(entry));
}

/* Each flow of the base accounts for one of the head. */
static void pair_off(struct flows *head, struct flows *base, enum flow_key key)
{
	auto_map struct map waiting = {0};
	auto_free struct flow **next = xcalloc(base->items.len + 1, sizeof(void *));
	vec_each (flow, &base->items) {
		if (flow->old || flow->status != FLOW_OPEN)
			continue;
		struct map_entry *entry = tally(&waiting, flow, key, flow->gravity);
		next[flow - base->items.items] = entry->value;
		entry->value = flow;
	}
	vec_each (flow, &head->items) {
		struct map_entry *entry = tally(&waiting, flow, key, flow->gravity);
		for (unsigned gravity = flow->gravity + 1; !entry->value && gravity <= MAX_GRAVITY;
		     gravity++)
			entry = tally(&waiting, flow, key, gravity);
		struct flow *partner = entry->value;
		if (flow->old || !partner)
			continue;
		flow->old = partner->old = true;
		entry->value = next[partner - base->items.items];
	}
}

/* Of the base's flows from one part of a parameter, or with NULL from any part. */
static struct map_entry *protection_of(struct map *protections, const struct flow *flow,
				       const struct path *input_id, bool protected)
{
	const uintptr_t entry[] = {(uintptr_t)flow->keys[KEY_PARAMETER], (uintptr_t)input_id,
				   protected};
	return map_insert(protections, entry, sizeof(entry));
}

static bool was_protected(struct map *protections, const struct flow *flow,
			  const struct path *input_id)
{
	return protection_of(protections, flow, input_id, true)->value &&
	       !protection_of(protections, flow, input_id, false)->value;
}

/* Opens the flows with a weak check that had a sound one, or else those with none that had any. */
static void open_unprotected(struct flows *head, struct flows *base, bool hindered)
{
	auto_map struct map protections = {0};
	auto_map struct map opened = {0};
	vec_each (flow, &base->items) {
		bool protected = flow->status == FLOW_PROTECTED || (flow->hindered && !hindered);
		if (!flow->has_parameter)
			continue;
		protection_of(&protections, flow, NULL, protected)->value = flow;
		protection_of(&protections, flow, flow->input_id, protected)->value = flow;
		/* A sanitiser's result counts as a part of what went in. */
		if (protected && flow->input_id->parent && flow->input_id->parent->parent)
			protection_of(&protections, flow, flow->input_id->parent, true)->value =
				flow;
	}
	vec_each (flow, &head->items) {
		/* One lost check is one finding, however many sinks lie behind it. */
		struct map_entry *told = protection_of(&opened, flow, flow->input_id, false);
		if (flow->old || !flow->has_parameter || flow->hindered != hindered || told->value)
			continue;
		/* Another part of the parameter counts only if no protection is left at all. */
		bool all_lost = was_protected(&protections, flow, NULL) &&
				!map_get(&head->still_protected, flow->keys[KEY_PARAMETER]);
		if (!all_lost && !was_protected(&protections, flow, flow->input_id))
			continue;
		told->value = flow;
		flow->status = FLOW_OPEN;
		flow->finding.severity = MAX_OF(flow->finding.severity, SEVERITY_MEDIUM);
		auto_free char *message = flow->finding.message;
		flow->finding.message =
			xformat("%s Before this change it was checked, escaped or handled safely.",
				message);
	}
}

/* A slow pattern is mended where it is written, so more ways to it are no more flaws. */
static void excuse_old_patterns(struct flows *head, const struct flows *base)
{
	auto_map struct map known = {0};
	vec_each (flow, &base->items)
		for (uintptr_t fed = 0; flow->slow_pattern && flow->status == FLOW_OPEN &&
					flow->gravity && fed <= flow->has_input;
		     fed++)
			map_insert(&known, (uintptr_t[]){(uintptr_t)flow->slow_pattern, fed},
				   2 * sizeof(uintptr_t));
	vec_each (flow, &head->items) {
		const uintptr_t key[] = {(uintptr_t)flow->slow_pattern, flow->has_input};
		flow->old |= flow->slow_pattern && map_find(&known, key, sizeof(key));
	}
}

void flows_subtract(struct flows *head, struct flows *base)
{
	for (enum flow_key key = KEY_EXACT; key <= KEY_EDITED; key++)
		pair_off(head, base, key);
	excuse_old_patterns(head, base);
	open_unprotected(head, base, false);
	open_unprotected(head, base, true);
}

void flows_release(struct flows *flows)
{
	vec_each (flow, &flows->items)
		finding_release(&flow->finding);
	vec_release(&flows->items);
	map_release(&flows->seen);
	map_release(&flows->still_protected);
}
