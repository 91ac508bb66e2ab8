/* Schemas that are built by calls, as Zod's and Joi's are, or declared as classes. */
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/operation.h"
#include "agents/job/words.h"

#define NARROWING_RULES                                                                           \
	"integer int numeric decimal digits boolean date uuid ulid ip ipv alpha in exists regex " \
	"enum timezone hex file image mimes"

const struct value *operate_constrain(const struct work *w)
{
	const struct value *receiver = w->call->receiver.value;
	if (call_taints(w->e, w->call,
			&(struct selector){.positions = UINT32_MAX, .receiver = true}))
		return NULL;
	struct value *schema = value_copy(
		w->e->arena, receiver && receiver->is_schema ? receiver : &value_unknown);
	schema->path = w->call->path;
	schema->is_schema = true;
	if (w->rule->operation == DO_CONSTRAIN) {
		schema->ensures |= rule_ensures(w->e, w->rule, w->call);
		return schema;
	}
	/* `query("name")` starts the checks of one input. */
	if (w->rule->type && value_key(w->subject))
		schema->text = arena_format(w->e->arena, "%s.%s", w->rule->type->name,
					    value_key(w->subject));
	const struct value *result = schema;
	for (size_t i = 0; w->subject->kind == VALUE_OBJECT && i < w->subject->count; i++)
		result = value_with_member(w->e->arena, result, w->subject->members[i].key,
					   w->subject->members[i].value);
	return w->subject->is_schema ? w->subject : result;
}

static const struct value *validated(struct engine *e, const struct value *schema,
				     const struct value *data, const struct form *at)
{
	const struct value *result = value_with_taints(
		e->arena, &value_unknown,
		taints_mark(e->arena, value_all_taints(e->arena, data), schema->ensures, 0, 0));
	for (size_t i = 0; i < schema->count && --e->fuel > 0; i++) {
		const char *key = schema->members[i].key;
		result = value_with_member(
			e->arena, result, key,
			validated(e, schema->members[i].value,
				  read_member(e, data, key, at, !(data->flags & VALUE_CARRIER)),
				  at));
	}
	return result;
}

const struct fact *facts_of_schema(struct engine *e, const struct fact *facts,
				   const struct value *schema, const struct path *id)
{
	for (const char *at = schema->text; at && *at; at += *at == '.') {
		id = path_child(id, name_of_bytes(at, strcspn(at, ".")));
		at += strcspn(at, ".");
	}
	for (size_t i = 0; i < schema->count && --e->fuel > 0; i++)
		if (schema->members[i].key && schema->members[i].value->is_schema)
			facts = facts_of_schema(e, facts, schema->members[i].value,
						path_child(id, schema->members[i].key));
	return facts_add(e->arena, facts, id, schema->ensures);
}

const struct value *validated_by_class(struct engine *e, const struct value *schema,
				       const struct value *data)
{
	if (!schema || !schema->class)
		return NULL;
	const struct taints *taints =
		taints_mark(e->arena, value_all_taints(e->arena, data), 0, 0, TAINT_WHOLE);
	return value_with_taints(
		e->arena, &(struct value){.kind = VALUE_OBJECT, .class = schema->class}, taints);
}

/* Laravel's rules for one field: "required|integer", or a list of such. */
static bool rules_narrow(const struct value *rules)
{
	for (size_t i = 0; rules->kind == VALUE_LIST && i < rules->count; i++)
		if (rules_narrow(rules->members[i].value))
			return true;
	/* A rule that is an object may check anything. */
	return rules->kind != VALUE_LIST &&
	       (!rules->text || name_has_word(rules->text, NARROWING_RULES));
}

static const struct value *from_rule_lists(struct engine *e, const struct value *written)
{
	struct value *empty = value_copy(e->arena, &value_unknown);
	empty->is_schema = true;
	const struct value *schema = empty;
	for (size_t i = 0; i < written->count; i++) {
		struct value *field = value_copy(e->arena, empty);
		field->ensures = rules_narrow(written->members[i].value) ? e->rules->data_flaws : 0;
		schema = value_with_member(e->arena, schema, written->members[i].key, field);
	}
	return schema;
}

const struct value *operate_validate(const struct work *w)
{
	const struct value *schema = call_operand(w->call, &w->rule->other).value;
	if (schema && !schema->is_schema && schema->kind == VALUE_OBJECT &&
	    w->subject->flags & VALUE_CARRIER)
		schema = from_rule_lists(w->e, schema);
	if (!schema || !schema->is_schema)
		return w->subject->flags & VALUE_TAINTED
			       ? validated_by_class(w->e, schema, w->subject)
			       : NULL;
	/* It throws unless the data passes, so the original is as good as the result. */
	if (!w->rule->type && w->subject->taints && w->subject->taints->count == 1)
		current(w->e)->facts = facts_of_schema(w->e, current(w->e)->facts, schema,
						       w->subject->taints->items[0].id);
	const struct value *data = validated(w->e, schema, w->subject, w->call->at);
	return w->rule->type
		       ? value_with_member(w->e->arena, &value_unknown, w->rule->type->name, data)
		       : data;
}

static bool member_is(const struct value *object, const char *key, const char *words)
{
	const struct value *member = value_member(object, key);
	return member && member->text && words_contain(words, member->text);
}

static const struct value *from_json_schema(struct engine *e, const struct value *written)
{
	if (written->is_schema || --e->fuel <= 0)
		return written;
	struct value *schema = value_copy(e->arena, &value_unknown);
	const struct value *pattern = value_member(written, NAME("pattern")),
			   *fields = value_member(written, NAME("properties"));
	const struct flaw *objects = rules_flaw(e->rules, "nosql-injection");
	schema->is_schema = true;
	if (member_is(written, NAME("type"), "string"))
		schema->ensures = objects->bit;
	if (pattern && pattern->text)
		schema->ensures |= regex_shows(e->rules, pattern->text, REGEX_MATCHES);
	if (member_is(written, NAME("type"), "integer number boolean") ||
	    member_is(written, NAME("format"), "uuid date time date-time ipv4 ipv6") ||
	    value_member(written, NAME("enum")) || value_member(written, NAME("const")))
		schema->ensures = e->rules->data_flaws;
	const struct value *result = schema;
	for (size_t i = 0; fields && fields->kind == VALUE_OBJECT && i < fields->count; i++)
		result = value_with_member(e->arena, result, fields->members[i].key,
					   from_json_schema(e, fields->members[i].value));
	return result;
}

const struct value *schema_of_route(struct engine *e, const struct value *options)
{
	const struct value *parts = value_member(options, NAME("schema"));
	/* With `attachValidation`, the handler runs whether or not the request passed. */
	if (!parts || parts->kind != VALUE_OBJECT ||
	    value_member(options, NAME("attachValidation")))
		return options;
	const struct value *schema = from_json_schema(e, &value_unknown);
	for (size_t i = 0; i < parts->count; i++) {
		const char *part = parts->members[i].key;
		schema = value_with_member(e->arena, schema,
					   part == NAME("querystring") ? NAME("query") : part,
					   from_json_schema(e, parts->members[i].value));
	}
	return schema;
}
