/* The ways in which a propagator's result is made from its operands. */
#include "agents/flow/operation.h"
#include "agents/code/properties.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/job/words.h"

#define MAX_JOINED_ITEMS 32

static struct value *result_with(const struct work *w, const struct taints *taints)
{
	struct link *unread = NULL;
	for (size_t i = 0; i < w->count && !unread; i++)
		unread = w->found[i].value->flags & VALUE_RESULT ? w->found[i].value->unread : NULL;
	struct value *value = value_with_taints(
		w->e->arena,
		value_of_path(w->e, w->call->path, unread ? unread : w->call->callee->unread),
		taints);
	value->flags |= (value->unread ? VALUE_RESULT : 0) |
			(w->call->at->flags & FORM_NEW ? VALUE_TYPED : 0);
	return value;
}

static const struct value *copy(const struct work *w)
{
	struct value *result = result_with(w, call_taints(w->e, w->call, &w->rule->subject));
	/* The text stays as a hint of what the string is for. */
	for (size_t i = 0; i < w->count && !result->text; i++)
		result->text = w->found[i].value->kind == VALUE_TEXT &&
					       (w->found[i].value->taints || w->count == 1)
				       ? w->found[i].value->text
				       : NULL;
	result->kind = result->text ? VALUE_TEXT : VALUE_UNKNOWN;
	return result;
}

static void undo_escapes(struct taint *taint, void *engine)
{
	const struct engine *e = engine;
	flaw_set checked = facts_about(current(e)->facts, taint->id),
		 plain = lacking_text(e->rules, "%");
	/* A check for `..` that lets `%2e` through says nothing of the decoded text. */
	if (checked & ALL_FRAGMENTS && (checked & plain) != plain)
		taint->id = path_child(taint->id, NAME("decoded"));
	/* What kept it from naming a host may be the very escaping. */
	if (taint->safe != e->rules->data_flaws)
		taint->safe &= name_has_word(taint->id->name, "quote escape encode") &&
					       !(taint->place & PLACE_TAIL)
				       ? 0
				       : e->rules->url_flaws;
	taint->flags &= (uint8_t) ~(TAINT_NORMAL | TAINT_TEXT);
}

static const struct value *concat(const struct work *w, const char *separator)
{
	const struct value *parts[2 * (MAX_OPERANDS + 1)];
	size_t count = 0;
	for (size_t i = 0; i < w->count; i++) {
		const struct value *part = w->found[i].value;
		/* The receiver may be only the function's module. */
		if (i == 0 && part == w->call->receiver.value && part->kind == VALUE_MODULE)
			continue;
		if (count && separator)
			parts[count++] = value_of_text(w->e->arena, separator);
		parts[count] = count && w->rule->operation == DO_RESOLVE_PATH
				       ? value_as_segment(w->e, part)
				       : part;
		count++;
	}
	struct value *result =
		value_copy(w->e->arena, value_concat(w->e, parts, count, w->call->at));
	result->path = w->rule->to.receiver && w->call->receiver.value
			       ? w->call->receiver.value->path
			       : w->call->path;
	return w->rule->to.result && w->call->at->flags & FORM_NEW
		       ? value_loosen(w->e->arena, result)
		       : result;
}

static const struct value *join(const struct work *w)
{
	const struct value *separator = call_operand(w->call, &w->rule->other).value,
			   *list = w->subject;
	const struct value *parts[2 * MAX_JOINED_ITEMS + 2];
	size_t count = 0;
	separator = separator ? separator : value_of_text(w->e->arena, ",");
	for (size_t i = 0;
	     list->kind == VALUE_LIST && list->count <= MAX_JOINED_ITEMS && i < list->count; i++) {
		parts[count++] = list->members[i].value;
		parts[count++] = separator;
	}
	if (count && !list->taints)
		return value_loosen(w->e->arena, value_concat(w->e, parts, count - 1, w->call->at));
	parts[count++] = result_with(w, call_taints(w->e, w->call, &w->rule->subject));
	parts[count++] = separator;
	return value_concat(w->e, parts, count, w->call->at);
}

static size_t position_after(const struct call *call, const struct operand *operand)
{
	for (size_t i = 0; i < call->count; i++)
		if (call->operands[i].value == operand->value &&
		    call->operands[i].form == operand->form)
			return i + 1;
	return 0;
}

/* A normalised path has ".." only at its start, where `^(\.\.\/)+` takes them all. */
static bool strips_climbs(const struct value *path, const struct value *pattern)
{
	return path->taints && path->taints->items[0].flags & TAINT_NORMAL && pattern->text &&
	       wildcard_matches("^(*\\.\\.*)+", pattern->text);
}

static const struct value *replace(const struct work *w)
{
	struct engine *e = w->e;
	const struct value *pattern = call_operand(w->call, &w->rule->other).value;
	if (!pattern)
		return NULL;
	bool once = w->rule->once && !(pattern->flags & VALUE_GLOBAL);
	/* Taking "../" out once leaves "....//" as "../". */
	bool evadable = pattern->text &&
			(strstr(pattern->text, "../") || strstr(pattern->text, "\\.\\.\\/") ||
			 strstr(pattern->text, "\\.\\./"));
	flaw_set safe =
		evadable ? 0
			 : lacking_matches(e,
					   w->rule->any_of ? value_characters(e->arena, pattern)
							   : pattern,
					   w->rule->operation == DO_REPLACE_PATTERN);
	safe &= once ? lacking_start(e->rules, "/") | lacking_start(e->rules, "\\") : safe;
	safe |= strips_climbs(w->subject, pattern) ? lacking_text(e->rules, "..") : 0;
	const struct taints *taints =
		taints_mark(e->arena, value_all_taints(e->arena, w->subject), safe, TAINT_TEXT, 0);
	for (size_t i = 0; i < w->call->count; i++) {
		const struct value *operand = w->call->operands[i].value;
		if (operand != pattern && operand != w->subject)
			taints = taints_union(e->arena, taints,
					      taints_mark(e->arena, operand->taints, 0,
							  TAINT_TEXT | TAINT_BUILT, 0));
	}
	struct value *result = result_with(w, taints);
	result->kind = VALUE_TEXT;
	result->text = w->subject->kind == VALUE_TEXT ? w->subject->text : NULL;
	return result;
}

static bool is_list_of_entries(const struct value *list)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct value *entry = list->members[i].value;
		if (entry->kind != VALUE_LIST || entry->count != 2 ||
		    !value_key(entry->members[0].value))
			return false;
	}
	return list->kind == VALUE_LIST && list->count && list->flags & VALUE_EXACT;
}

static const struct value *with_entries(struct engine *e, const struct value *map,
					const struct value *entries)
{
	for (size_t i = 0; i < entries->count; i++) {
		const struct member *entry = entries->members[i].value->members;
		map = value_with_member(e->arena, map, value_key(entry[0].value), entry[1].value);
	}
	return map;
}

/* As in `getattr(self, "do_" + name)`; NULL if the object has no such method. */
static const struct value *method_by_prefix(const struct work *w, const struct value *name)
{
	const struct value *found = NULL;
	size_t len = name->text ? strcspn(name->text, (char[]){TEXT_HOLE, '\0'}) : 0;
	vec_each (slot, &w->subject->class->scope->state.slots)
		if (len && slot->value->kind == VALUE_FUNCTION &&
		    !strncmp(slot->name, name->text, len))
			found = value_join(
				w->e->arena, found,
				read_member(w->e, w->subject, slot->name, w->call->at, true));
	return found;
}

static const struct value *collection(const struct work *w, enum value_kind kind)
{
	struct value *empty = result_with(w, NULL);
	empty->kind = (uint8_t)kind;
	empty->flags |= VALUE_EXACT;
	const struct value *result = empty;
	for (size_t i = 0; i < w->count; i++) {
		const struct operand *operand = &w->found[i];
		if (kind == VALUE_OBJECT && operand->keyword)
			result = value_with_member(w->e->arena, result, operand->keyword,
						   operand->value);
		else if (w->count == 1 && operand->value->kind == kind)
			result = operand->value;
		else if (kind == VALUE_OBJECT && is_list_of_entries(operand->value))
			result = with_entries(w->e, result, operand->value);
		else if (kind == VALUE_LIST && w->count > 1)
			result = value_append(w->e->arena, result, operand->value);
		else if (operand->value->kind != VALUE_NUMBER)
			result = value_absorb(w->e->arena, result, operand->value);
	}
	return result;
}

static const struct value *append(const struct work *w)
{
	const struct value *list = w->subject;
	if (list->kind == VALUE_TEXT)
		return concat(w, NULL);
	if (w->count == 2 && list->kind == VALUE_LIST && w->rule->to.receiver)
		aliases_note_item(w->e, &w->found[0], &w->found[1]);
	for (size_t i = 1; i < w->count; i++) {
		const struct value *item =
			with_step(w->e, w->found[i].value, STEP_ASSIGN, w->call->at, NULL);
		list = w->found[i].form && w->found[i].form->kind == FORM_SPREAD
			       ? value_absorb(w->e->arena, list, item)
			       : value_append(w->e->arena, list, item);
	}
	return list;
}

/* The key that the operands from 1 to `end` make together, as a section and an option do. */
static const char *key_of(const struct work *w, size_t end)
{
	const char *key = end > 1 ? value_key(w->found[1].value) : NULL;
	const char *second = key && end > 2 ? value_key(w->found[2].value) : NULL;
	return end <= 2 ? key
	       : second ? name_of(arena_format(w->e->arena, "%s/%s", key, second))
			: NULL;
}

static const struct value *put(const struct work *w)
{
	if (w->count < 3 || w->subject->kind == VALUE_MODULE)
		return NULL;
	const struct value *value =
		with_step(w->e, w->found[w->count - 1].value, STEP_ASSIGN, w->call->at, NULL);
	const char *key = key_of(w, w->count - 1);
	return key ? value_with_member(w->e->arena, w->subject, key, value)
		   : with_unnamed_member(w->e, w->found, value);
}

static const struct value *get(const struct work *w)
{
	const struct value *owner = w->subject;
	const struct value *method = w->count > 1 && owner->class && !w->rule->subject.receiver &&
						     !value_key(w->found[1].value)
					     ? method_by_prefix(w, w->found[1].value)
					     : NULL;
	if (method)
		return method;
	/* As in `getattr(os, "system")`. */
	bool names_member = w->count > 1 && !w->rule->subject.receiver && owner->path &&
			    value_key(w->found[1].value);
	if (w->count < 2 || (!owner->count && !owner->taints && !names_member))
		return NULL;
	const char *long_key = w->count > 2 ? key_of(w, 3) : NULL;
	if (long_key && value_member(owner, long_key))
		return value_member(owner, long_key);
	const struct value *found = read_index(w->e, owner, w->found[1].value, w->call->at);
	if (w->count == 2 || (found->flags & VALUE_EXACT && found->kind == VALUE_TEXT))
		return found;
	/* A section and an option, unless the second is a default. */
	const char *option = found->kind == VALUE_OBJECT ? value_key(w->found[2].value) : NULL;
	if (option && value_member(found, option))
		return value_member(found, option);
	/* As in `escapes.get(c, c)`, whose default is none of the keys. */
	const struct fact *missing =
		test_values(w->e, TEST_CONTAINS, owner, w->found[1].value)->when_false;
	return value_join(w->e->arena, found,
			  value_apply_facts(w->e->arena, w->found[2].value, missing));
}

/* An item is chosen by its position, or by its text. -1 if it is not known. */
static int64_t position_of(const struct value *list, const struct value *choice)
{
	const char *key = value_key(choice);
	if (!key || choice->kind == VALUE_NUMBER)
		return key ? choice->number : -1;
	for (int64_t i = 0; i < list->count; i++)
		if (value_key(list->members[i].value) == key)
			return i;
	return -1;
}

static const struct value *remove_item(const struct work *w)
{
	const struct value *list = w->subject, *index = w->count > 1 ? w->found[1].value : NULL;
	if (list->kind != VALUE_LIST && index)
		forget_member(w->e, &w->found[0], index);
	if (list->kind != VALUE_LIST)
		return !index && list->flags & VALUE_TAINTED ? value_element(w->e->arena, list)
							     : get(w);
	bool from_front = words_contain("shift array_shift popleft", w->call->path->name);
	int64_t position = index ? position_of(list, index) : from_front ? 0 : list->count - 1;
	bool exact = list->flags & VALUE_EXACT && position >= 0 && position < list->count;
	store_back(w->e, w->found[0].form,
		   exact ? value_without_item(w->e->arena, list, (size_t)position)
			 : value_loosen(w->e->arena, list));
	return exact ? list->members[position].value : value_element(w->e->arena, list);
}

static const struct value *merge(const struct work *w)
{
	const struct value *result = w->subject;
	for (size_t i = 1; i < w->count; i++) {
		const struct value *other = w->found[i].value;
		if (w->found[i].keyword && result->kind != VALUE_LIST) {
			result = value_with_member(w->e->arena, result, w->found[i].keyword, other);
			continue;
		}
		if (other->kind == VALUE_MODULE && result->kind != VALUE_LIST) {
			result = spread_into(w->e, result, other);
			continue;
		}
		bool lists = other->kind == VALUE_LIST && result->kind == VALUE_LIST;
		for (size_t j = 0; j < other->count && (lists || other->kind != VALUE_LIST); j++)
			result = lists ? value_append(w->e->arena, result, other->members[j].value)
				       : value_with_member(w->e->arena, result,
							   other->members[j].key,
							   other->members[j].value);
		if (!other->count || other->taints || (!lists && other->kind == VALUE_LIST))
			result = value_absorb(w->e->arena, result, other);
	}
	return result;
}

static const struct value *setting(const struct work *w)
{
	const char *key = value_key(w->subject);
	const char *text = key ? view_property(w->e->project->view, key) : NULL;
	const struct value *fallback = call_operand(w->call, &w->rule->other).value;
	if (!text && !fallback)
		return NULL;
	return value_loosen(w->e->arena, text ? value_of_text(w->e->arena, text) : fallback);
}

static const struct value *capture(const struct work *w)
{
	const struct value *pattern = call_operand(w->call, &w->rule->other).value;
	const struct value *captured = pattern ? value_captured(w->e, w->subject, pattern) : NULL;
	return captured ? result_with(w, captured->taints) : NULL;
}

/* A check of `group(1)` says nothing of `group(2)`. */
static const struct value *part(const struct work *w)
{
	const struct taints *taints = taints_refine(
		w->e->arena, call_taints(w->e, w->call, &w->rule->subject), w->call->path->name);
	const struct value *place = w->call->count ? w->call->operands[0].value : &value_unknown;
	if (place->kind == VALUE_NUMBER && value_key(place))
		taints = taints_refine(w->e->arena, taints, value_key(place));
	return taints ? result_with(w, taints) : NULL;
}

static const struct value *compute(const struct work *w)
{
	struct arena *arena = w->e->arena;
	switch ((enum operation)w->rule->operation) {
	case DO_PART:
		return part(w);
	case DO_DECODE:
		return result_with(w,
				   taints_edit(arena, call_taints(w->e, w->call, &w->rule->subject),
					       undo_escapes, w->e));
	case DO_KEYS:
		return result_with(w, taints_refine(arena, w->subject->taints, NAME("keys")));
	case DO_CONCAT:
		return concat(w, NULL);
	case DO_JOIN_PATH:
	case DO_RESOLVE_PATH:
		return concat(w, "/");
	case DO_JOIN:
		return join(w);
	case DO_FORMAT:
		return value_format(w->e, w->subject, w->call,
				    position_after(w->call, &w->found[0]));
	case DO_REPLACE:
	case DO_REPLACE_PATTERN:
		return replace(w);
	case DO_SAME:
		return with_pattern_flags(w->e, w->call, w->subject);
	case DO_LIST:
		return collection(w, VALUE_LIST);
	case DO_MAP:
		return collection(w, VALUE_OBJECT);
	case DO_APPEND:
		return append(w);
	case DO_PUT:
		return put(w);
	case DO_GET:
		return get(w);
	case DO_REMOVE:
		return remove_item(w);
	case DO_MERGE:
		return merge(w);
	case DO_INSERT:
		return operate_insert(w);
	case DO_REORDER:
		return operate_reorder(w);
	case DO_LENGTH:
		return operate_length(w);
	case DO_SPLIT:
		return operate_split(w);
	case DO_ENTRIES:
		return operate_entries(w);
	case DO_ENUMERATE:
		return operate_enumerate(w);
	case DO_ZIP:
		return operate_zip(w);
	case DO_BIND:
		return w->count ? with_bound_operands(w->e, w->subject, w->found + 1, w->count - 1)
				: NULL;
	case DO_CALL:
		return operate_call(w);
	case DO_CHARACTER:
		return w->count > 1 ? read_index(w->e, w->subject, w->found[1].value, w->call->at)
				    : NULL;
	case DO_FIND:
		return operate_find(w);
	case DO_FOLD:
		return operate_fold(w);
	case DO_EACH:
	case DO_TRANSFORM:
	case DO_FILTER:
		return operate_iterate(w);
	case DO_PROMISE:
		return operate_promise(w);
	case DO_RETYPE:
		if (w->count)
			store_back(w->e, w->found[0].form,
				   value_of_path(w->e, w->rule->type, NULL));
		return &value_unknown;
	case DO_ALL:
	case DO_ANY:
		return operate_quantify(w);
	case DO_CONSTRAIN:
	case DO_SCHEMA:
		return operate_constrain(w);
	case DO_VALIDATE:
		return operate_validate(w);
	case DO_CAPTURE:
		return capture(w);
	case DO_SETTING:
		return setting(w);
	case DO_RENDER:
	case DO_EXPOSE:
	case DO_INJECT:
		return NULL;
	default:
		return copy(w);
	}
}

/* Nothing climbs above the root, so "/" + name has lost its ".." once it is normalised. */
static const struct value *normalised(struct engine *e, const struct value *path, bool relative)
{
	bool rooted = path->text && path->text[0] == '/' &&
		      path->text[strspn(path->text, "/")] == TEXT_HOLE &&
		      !strchr(strchr(path->text, TEXT_HOLE) + 1, TEXT_HOLE);
	struct value *normal = value_with_taints(
		e->arena, path,
		taints_mark(e->arena, path->taints, rooted ? flaws_needing(e->rules, "..") : 0,
			    TAINT_NORMAL | (relative ? TAINT_RELATIVE : 0), 0));
	normal->trimmed = true;
	return normal;
}

/* Copying into a buffer leaves it the buffer that it was. */
static void write_operand(struct engine *e, const struct operand *target,
			  const struct value *result)
{
	struct value *written = value_copy(e->arena, value_loosen(e->arena, result));
	written->flags |= result->kind >= VALUE_LIST ? result->flags & VALUE_EXACT : 0;
	if (target->value->path) {
		written->path = target->value->path;
		written->class = written->class ? written->class : target->value->class;
		written->flags |= target->value->flags & VALUE_TYPED;
	}
	if (!(target->value->flags & VALUE_PLAIN))
		store_back(e, target->form, written);
}

const struct value *operate(struct engine *e, const struct rule *rule, struct call *call)
{
	struct work w = {.e = e, .rule = rule, .call = call};
	w.count = call_select(call, &rule->subject, w.found);
	w.subject = w.count ? w.found[0].value : &value_unknown;
	/* A schema's `trim()` is no string's. */
	if (w.subject->is_schema && rule->operation == DO_COPY)
		return NULL;
	const struct value *result = compute(&w);
	if (!result)
		return NULL;
	if (rule->normalises || rule->operation == DO_NORMALISE ||
	    rule->operation == DO_RELATIVE_PATH)
		result = normalised(e, result, rule->operation == DO_RELATIVE_PATH);
	struct operand targets[MAX_OPERANDS + 1];
	for (size_t i = 0, count = call_select(call, &rule->to, targets); i < count; i++)
		write_operand(e, &targets[i], result);
	return rule->to.result ? result : &value_unknown;
}
