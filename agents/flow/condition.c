/* Whether a rule's conditions hold for a call. */
#include <inttypes.h>

#include "agents/flow/function.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"
#include "base/text.h"

#define LINES_AROUND 30

static bool any_fits(const struct yaml_value *patterns, const char *text)
{
	for (size_t i = 0; i < yaml_item_count(patterns); i++)
		if (wildcard_matches(yaml_item(patterns, i)->text, text))
			return true;
	return false;
}

static bool lists(const struct yaml_value *patterns, const char *kind)
{
	for (size_t i = 0; i < yaml_item_count(patterns); i++)
		if (text_equal(yaml_item(patterns, i)->text, kind))
			return true;
	return false;
}

/* A function that does nothing, or accepts everything, has a name of its own for rules. */
static const char *function_kind(const struct form *function)
{
	const struct form *body = function ? form_body(function) : NULL;
	if (!body)
		return "<function>";
	if (body->kind == FORM_BLOCK && !body->count)
		return "<empty>";
	while ((body->kind == FORM_BLOCK || body->kind == FORM_RETURN) && body->count == 1)
		body = body->kids[0];
	return body->kind == FORM_BOOL && body->number ? "<always-true>" : "<function>";
}

static bool value_is(struct engine *e, const struct value *value, const struct yaml_value *patterns)
{
	for (size_t i = 0; value->kind == VALUE_LIST && i < value->count; i++)
		if (value_is(e, value->members[i].value, patterns))
			return true;
	if (value->kind == VALUE_REGEX)
		return lists(patterns, "<regex>");
	if (value->text && words_contain("* .* ^.*$", value->text) && lists(patterns, "<star>"))
		return true;
	if (lists(patterns, "<request>") && taints_from(e->arena, value->taints, FROM_REQUEST))
		return true;
	if (value->taints && !(value->taints->items[0].flags & TAINT_NORMAL) &&
	    value->taints->items[0].origin < FROM_LOCAL && lists(patterns, "<unresolved>"))
		return true;
	if (value->taints && value->taints->items[0].flags & TAINT_ASSUMED &&
	    lists(patterns, "<assumed>"))
		return true;
	if (value->kind == VALUE_FUNCTION)
		return any_fits(patterns, "<function>") ||
		       any_fits(patterns, function_kind(value->closure->form));
	if (value->kind == VALUE_TEXT && value->text)
		return any_fits(patterns, value->text) ||
		       (!(value->flags & VALUE_CONSTANT) &&
			(any_fits(patterns, "<variable>") ||
			 (value->path && any_fits(patterns, value->path->name))));
	if (value->flags & VALUE_EXACT && value->kind >= VALUE_NUMBER &&
	    value->kind <= VALUE_NULL) {
		const char *number = arena_format(e->arena, "%" PRId64, value->number);
		return any_fits(patterns, value->kind == VALUE_NULL     ? "null"
					  : value->kind == VALUE_NUMBER ? number
					  : value->number               ? "true"
									: "false");
	}
	if ((value->kind == VALUE_LIST && any_fits(patterns, "<list>")) ||
	    (value->kind == VALUE_OBJECT && any_fits(patterns, "<object>")))
		return true;
	auto_buf struct buf tail = BUF_INIT(KIB);
	buf_add_path(&tail, value->path, 2);
	return value->path &&
	       (any_fits(patterns, value->path->name) || any_fits(patterns, buf_text(&tail)));
}

/* An option that another file's constant sets decides only once that file is read. */
static void want_option(struct engine *e, const struct operand *option, const struct call *call)
{
	const struct value *value = option->value;
	if (!value->unread || value->unread->kind != LINK_MODULE || value->flags & VALUE_RESULT ||
	    value->kind != VALUE_UNKNOWN)
		return;
	const struct taints *carried =
		call_taints(e, call, &(struct selector){.positions = UINT32_MAX});
	if (carried || (changed_step(&(struct step){.file = current_file(e), .at = call->at}) &&
			e->frame->scope->kind == SCOPE_MODULE))
		want_files(e, value->unread, carried, call->at);
}

static bool names_upload(const struct value *value)
{
	taints_each (taint, value->taints) {
		bool is_name = false;
		for (const struct path *id = taint->id; id && taint->origin == FROM_REQUEST;
		     id = id->parent) {
			is_name |= name_has_word(id->name, "name filename originalname");
			if (is_name && name_has_word(id->name, "file files filename originalname"))
				return true;
		}
	}
	return false;
}

static bool operand_is(struct engine *e, const struct operand *operand,
		       const struct yaml_value *patterns)
{
	return value_is(e, operand->value, patterns) ||
	       (lists(patterns, "<literal>") && written_text(operand)) ||
	       (operand->value->taints && lists(patterns, "<cookie>") &&
		is_from_cookie(operand->value)) ||
	       (lists(patterns, "<credential>") && looks_like_password(written_text(operand))) ||
	       (operand->value->taints && lists(patterns, "<upload>") &&
		names_upload(operand->value));
}

static bool condition_holds(struct engine *e, const struct condition *condition,
			    const struct call *call)
{
	struct operand found[MAX_OPERANDS + 1];
	size_t count = call_select(call, &condition->operand, found);
	for (size_t i = 0; i < count && condition->is && condition->operand.keywords; i++)
		want_option(e, &found[i], call);
	for (size_t i = 0; i < count; i++)
		if (condition->holds ? operand_holds(e, &found[i], condition->holds)
				     : !condition->is || operand_is(e, &found[i], condition->is))
			return true;
	return false;
}

static bool fits_lines_around(struct engine *e, const struct rule *rule, const struct form *at)
{
	if (!rule->near && !rule->not_near)
		return true;
	const struct form *root = current_file(e)->form;
	uint32_t first = at->line > LINES_AROUND ? at->line - LINES_AROUND : 1,
		 last = at->end_line + LINES_AROUND;
	return (!rule->near || has_word_near(e, root, rule->near, first, last)) &&
	       (!rule->not_near || !has_word_near(e, root, rule->not_near, first, last));
}

static bool fits_file(struct engine *e, const struct rule *rule)
{
	const struct source *file = current_file(e);
	/* The last pattern that fits decides, and `!` leaves files out. */
	bool covered = !yaml_item_count(rule->files) || yaml_item(rule->files, 0)->text[0] == '!';
	for (size_t i = 0; i < yaml_item_count(rule->files); i++) {
		const char *pattern = yaml_item(rule->files, i)->text;
		if (path_matches(pattern + (*pattern == '!'), file->path))
			covered = *pattern != '!';
	}
	if (!covered || (!rule->mentions && !rule->not_mentions))
		return covered;
	const void *key[] = {rule, file, rule->kind == RULE_SOURCE ? e->file : NULL};
	struct map_entry *known = map_insert(&e->project->mentions, key, sizeof(key));
	if (!known->value)
		known->value =
			(!rule->mentions || text_has_word(file->code, rule->mentions) ||
			 /* A helper need not name the framework whose request it is handed. */
			 (rule->kind == RULE_SOURCE && file != e->file &&
			  text_has_word(e->file->code, rule->mentions))) &&
					!text_has_word(file->code, rule->not_mentions)
				? (void *)rule
				: (void *)file;
	return known->value == rule;
}

bool rule_applies(struct engine *e, const struct rule *rule, const struct call *call)
{
	for (const struct condition *condition = rule->when; condition; condition = condition->next)
		if (!condition_holds(e, condition, call))
			return false;
	for (const struct condition *condition = rule->unless; condition;
	     condition = condition->next)
		if (condition_holds(e, condition, call))
			return false;
	return fits_file(e, rule) && (!call->at || fits_lines_around(e, rule, call->at));
}
