#include "agents/flow/protectors.h"

#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/module.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"

#define MAX_LINES 70
#define UNDOING_WORDS "unescape decode unquote unhtml"
#define INNER_ADDRESSES "169.254. 169\\.254 192.168. 192\\.168 127.0.0.0/8 10.0.0.0/8"
#define FETCHING_WORDS \
	"new-request dialer urlopen curl-exec axios open-connection open-stream fetch requests"
#define CONTAINING_WORDS "inside within contained contains subpath sub-path under child descendant"
#define RESOLVING_WORDS                                                                          \
	"realpath real-path abspath canonical resolve normalize normpath expand-path cleanpath " \
	"abs"

struct body {
	const struct form *form;
	const char *text;
	size_t len;
};

static const char *find(const struct body *body, const char *text)
{
	return memmem(body->text, body->len, text, strlen(text));
}

/* It has the bracket before its entity, as a replacement or a table does. */
static flaw_set escaped_by(struct engine *e, const struct body *body)
{
	const char *entity = find(body, "&lt;");
	const char *bracket = entity ? find(body, "'<'") ?: find(body, "\"<\"") : NULL;
	if (!bracket || bracket > entity || name_has_word(body->form->name, UNDOING_WORDS))
		return 0;
	return lacking_text(e->rules, "<") | lacking_text(e->rules, ">") |
	       (find(body, "&quot;") || find(body, "&#34;") ? flaws_needing(e->rules, "<") : 0);
}

static bool tells_inner_addresses(struct engine *e, const struct body *body,
				  const struct flaw *flaw)
{
	const char *cursor = INNER_ADDRESSES, *word = NULL;
	/* One that also fetches protects only its own request. */
	if (has_word_near(e, form_body(body->form), FETCHING_WORDS, 0, UINT32_MAX))
		return false;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (memmem(body->text, body->len, word, len))
			return true;
	return speaks_of_safeguard(e, body->form, flaw) ||
	       name_has_word(body->form->name, flaw->safeguard_names);
}

static bool tests_containment(struct engine *e, const struct body *body)
{
	return name_has_word(body->form->name, CONTAINING_WORDS) &&
	       has_word_near(e, form_body(body->form), RESOLVING_WORDS, 0, UINT32_MAX);
}

/* Worked out once for each function. */
struct protector {
	flaw_set escapes;
	bool tells_inner_addresses, tests_containment;
};

static const struct protector *protector_of(struct engine *e, const struct closure *closure)
{
	struct source *file = closure->scope->module->file;
	const struct form *form = closure->form;
	const uintptr_t key[] = {(uintptr_t)file, form->start};
	void **known = &map_insert(&e->project->protectors, key, sizeof(key))->value;
	if (*known)
		return *known;
	const struct body body = {form, file->code + form->start, form->end - form->start};
	const struct flaw *forgery = rules_flaw(e->rules, "ssrf");
	struct protector *protector = *known =
		arena_alloc(&file->view->index->arena, sizeof(*protector));
	*protector = (struct protector){escaped_by(e, &body),
					forgery && tells_inner_addresses(e, &body, forgery),
					tests_containment(e, &body)};
	return protector;
}

const struct value *credit_protector(struct engine *e, const struct call *call,
				     const struct value *result)
{
	const struct closure *closure = call->callee->closure;
	const struct form *form = closure ? closure->form : NULL;
	const struct taints *given =
		form && form->end_line - form->line < MAX_LINES
			? call_taints(e, call, &(struct selector){.positions = UINT32_MAX})
			: NULL;
	if (!given)
		return result;
	const struct protector *does = protector_of(e, closure);
	if (does->escapes && result->taints && call->count <= 2 &&
	    !(result->taints->items[0].safe & lacking_text(e->rules, "<")))
		return value_with_taints(
			e->arena, result,
			taints_mark(e->arena, result->taints, does->escapes, 0, 0));
	if (!does->tells_inner_addresses && !does->tests_containment)
		return result;
	const struct value *checked = value_with_taints(e->arena, &value_unknown, given);
	if (does->tells_inner_addresses && taints_from(e->arena, given, FROM_REQUEST)) {
		current(e)->facts =
			facts_union(e->arena, current(e)->facts,
				    facts_for(e, checked, rules_flaw(e->rules, "ssrf")->bit));
		return value_apply_facts(e->arena, result, current(e)->facts);
	}
	if (!does->tests_containment || result->kind != VALUE_BOOL || result->flags & VALUE_EXACT)
		return result;
	struct value *test = value_copy(e->arena, result);
	test->when_true = facts_union(e->arena, test->when_true,
				      facts_for(e, checked, flaws_needing(e->rules, "..")));
	return test;
}

static void mark_safe(struct taint *taint, void *safe)
{
	taint->safe |= *(flaw_set *)safe;
}

const struct value *escaped_throughout(struct engine *e, const struct call *call,
				       const struct value *result)
{
	if (!(result->flags & VALUE_TAINTED) || !call->count)
		return NULL;
	const struct taints *given = value_all_taints(e->arena, call->operands[0].value),
			    *made = value_all_taints(e->arena, result);
	flaw_set gained = 0;
	taints_each (taint, made)
		gained |= taint->safe == e->rules->data_flaws ? 0 : taint->safe;
	taints_each (taint, given)
		gained &= ~taint->safe;
	/* Being built into a longer string settles a URL's host, and escapes nothing. */
	gained &= ~e->rules->url_flaws;
	return given && gained &&
			       name_has_word(call->callee->closure->form->name,
					     "escape sanitize sanitise")
		       ? value_edit_taints(e->arena, result, mark_safe, &gained)
		       : NULL;
}
