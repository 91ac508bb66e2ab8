#include "agents/flow/value.h"
#include "agents/job/words.h"

#include <ctype.h>
#include <inttypes.h>

/* Past these, members are no longer told apart, which bounds every walk of a value. */
#define MAX_VERDICT_MEMBERS 4
#define MAX_FIELDS_KEPT_APART 12
#define MAX_MEMBERS 128
#define MAX_WEIGHT 600
#define TANGLE_DEPTH 5
#define KEY_FILTER_WORDS ((size_t)16)
/* A table of functions or classes may be longer, since nothing stands in for those. */
#define MAX_RIVALS 1024

const struct value value_unknown;

struct value *value_copy(struct arena *arena, const struct value *value)
{
	struct value *copy = arena_alloc(arena, sizeof(*copy));
	*copy = *value;
	return copy;
}

struct value *value_of_kind(struct arena *arena, enum value_kind kind)
{
	struct value *value = arena_alloc(arena, sizeof(*value));
	value->kind = (uint8_t)kind;
	return value;
}

struct value *value_of_text(struct arena *arena, const char *text)
{
	struct value *value = value_of_kind(arena, VALUE_TEXT);
	value->flags = VALUE_EXACT | VALUE_CONSTANT;
	value->text = text;
	value->truth = *text ? 1 : -1;
	return value;
}

struct value *value_of_number(struct arena *arena, enum value_kind kind, int64_t number)
{
	struct value *value = value_of_kind(arena, kind);
	value->flags = VALUE_EXACT | VALUE_CONSTANT;
	value->number = number;
	value->truth = number ? 1 : -1;
	return value;
}

/* Recomputes what a value inherits from its members. */
static struct value *settle(struct value *value)
{
	unsigned weight = 0;
	value->flags &= (uint8_t)~VALUE_TAINTED;
	for (size_t i = 0; i < value->count; i++) {
		value->flags |= value->members[i].value->flags & (VALUE_TAINTED | VALUE_CARRIER);
		weight += 1U + value->members[i].value->weight;
	}
	value->weight = (uint16_t)MIN_OF(weight, UINT16_MAX);
	value->flags |= value->taints || value->key_taints ? VALUE_TAINTED : 0;
	return value;
}

struct value *value_with_taints(struct arena *arena, const struct value *value,
				const struct taints *taints)
{
	struct value *copy = value_copy(arena, value);
	copy->taints = taints;
	if (taints)
		copy->flags &= (uint8_t) ~(VALUE_EXACT | VALUE_CONSTANT);
	return settle(copy);
}

const struct value *value_loosen(struct arena *arena, const struct value *value)
{
	if (value->kind >= VALUE_OBJECT || (!(value->flags & VALUE_EXACT) && !value->truth))
		return value;
	struct value *copy = value_copy(arena, value);
	copy->flags &= (uint8_t)~VALUE_EXACT;
	copy->truth = 0;
	return copy;
}

const char *value_key(const struct value *value)
{
	if (!(value->flags & VALUE_EXACT))
		return NULL;
	if (value->kind != VALUE_NUMBER)
		return value->kind == VALUE_TEXT ? name_of(value->text) : NULL;
	auto_free char *digits = xformat("%" PRId64, value->number);
	return name_of(digits);
}

const struct value *value_member(const struct value *value, const char *key)
{
	for (size_t i = 0; i < value->count; i++)
		if (value->members[i].key == key)
			return value->members[i].value;
	return NULL;
}

static const struct value *flatten(struct arena *arena, const struct value *value)
{
	struct value flat = *value;
	flat.count = 0;
	flat.flags &= value->count ? (uint8_t)~VALUE_EXACT : UINT8_MAX;
	return value_with_taints(arena, &flat, value_all_taints(arena, value));
}

static struct member *copy_members(struct arena *arena, struct value *value, size_t count)
{
	struct member *members = arena_alloc(arena, count * sizeof(*members));
	for (size_t i = 0; i < MIN_OF(count, value->count); i++)
		members[i] = value->members[i];
	value->members = members;
	value->count = (uint16_t)count;
	return members;
}

static void set_fields(struct taint *taint, void *fields)
{
	taint->fields = fields;
}

/* All of them, each knowing which of the object's fields it is not in. */
static const struct taints *taints_by_field(struct arena *arena, const struct value *object)
{
	if (object->kind != VALUE_OBJECT || !(object->flags & VALUE_TAINTED) ||
	    object->count > MAX_FIELDS_KEPT_APART)
		return value_all_taints(arena, object);
	const char *clean = "";
	for (size_t i = 0; i < object->count; i++) {
		const struct member *member = &object->members[i];
		if (member->key && !strchr(member->key, ' ') &&
		    !(member->value->flags & VALUE_TAINTED))
			clean = arena_format(arena, "%s %s", clean, member->key);
	}
	if (!*clean)
		return value_all_taints(arena, object);
	const struct taints *all = object->taints;
	for (size_t i = 0; i < object->count; i++) {
		const struct member *member = &object->members[i];
		const struct taints *own = value_all_taints(arena, member->value);
		if (own && member->key && !strchr(member->key, ' '))
			own = taints_edit(
				arena, own, set_fields,
				(void *)name_of(arena_format(arena, "%s%s", member->key, clean)));
		all = taints_union(arena, all, own);
	}
	return all;
}

const struct value *value_absorb(struct arena *arena, const struct value *object,
				 const struct value *member)
{
	const struct taints *taints =
		taints_union(arena, object->taints, taints_by_field(arena, member));
	if (taints == object->taints && !(object->flags & (VALUE_EXACT | VALUE_CONSTANT)))
		return object;
	struct value *copy = value_with_taints(arena, object, taints);
	copy->flags &= (uint8_t) ~(VALUE_EXACT | VALUE_CONSTANT);
	copy->unread = copy->unread ? copy->unread : member->unread;
	copy->truth = 0;
	return copy;
}

/* What decides the code that a call of the value, or of its method, runs; or NULL. */
static const void *code_of(const struct value *value)
{
	if (value->kind == VALUE_FUNCTION)
		return value->path ? (const void *)value->path : value->closure;
	if (value->class)
		return value->class;
	/* An object of a class that is not read yet goes by that class's name. */
	bool is_made = !(value->flags & ~(VALUE_RESULT | VALUE_TYPED)) && value->path &&
		       (value->flags & VALUE_TYPED || isupper((unsigned char)*value->path->name));
	return value->unread && (!value->flags || is_made) ? value->path : NULL;
}

bool value_lost_code(const struct value *value)
{
	return value->is_cut || (value->rivals && value->rivals->length == MAX_RIVALS);
}

static bool is_code(const struct value *value)
{
	return value->kind != VALUE_OBJECT && code_of(value);
}

static bool has_room_at(size_t at, const struct value *member)
{
	return at < MAX_MEMBERS || (at < MAX_RIVALS && code_of(member) && !member->count);
}

static bool is_deeper(const struct value *value, unsigned depth)
{
	for (size_t i = 0; depth && value->weight >= depth && i < value->count; i++)
		if (is_deeper(value->members[i].value, depth - 1))
			return true;
	return !depth;
}

/* Such as the nodes of a tree that point at each other, whose every store would nest them deeper.
 */
static bool is_tangle_of_parameters(struct arena *arena, const struct value *value)
{
	return value->flags & VALUE_TAINTED && !(value->flags & VALUE_CARRIER) &&
	       is_deeper(value, TANGLE_DEPTH) &&
	       !taints_without(arena, value_all_taints(arena, value), FROM_PARAMETER);
}

static const struct value *put_member(struct arena *arena, const struct value *object, size_t at,
				      struct member member)
{
	if (at == object->count && !has_room_at(at, member.value)) {
		const struct value *full = value_absorb(arena, object, member.value);
		if (full->is_cut || !is_code(member.value))
			return full;
		struct value *cut = value_copy(arena, full);
		cut->is_cut = true;
		return cut;
	}
	if (object->weight + member.value->weight > MAX_WEIGHT ||
	    is_tangle_of_parameters(arena, member.value))
		member.value = flatten(arena, member.value);
	struct value *copy = value_copy(arena, object);
	copy_members(arena, copy, MAX_OF(at + 1, object->count))[at] = member;
	copy->truth = 0;
	return settle(copy);
}

const struct value *value_with_member(struct arena *arena, const struct value *object,
				      const char *key, const struct value *member)
{
	int64_t position = object->kind == VALUE_LIST && *key >= '0' && *key <= '9'
				   ? strtol(key, NULL, 10)
				   : -1;
	if (object->kind == VALUE_LIST && object->flags & VALUE_EXACT && position >= 0 &&
	    position <= object->count)
		return put_member(arena, object, (size_t)position, (struct member){NULL, member});
	if (object->kind == VALUE_LIST && object->count)
		return value_absorb(arena, object, member);
	size_t at = 0;
	while (at < object->count && object->members[at].key != key)
		at++;
	if (object->kind > VALUE_LIST || object->kind == VALUE_UNKNOWN)
		return put_member(arena, object, at, (struct member){key, member});
	struct value map = {.kind = VALUE_OBJECT, .taints = object->taints, .path = object->path};
	return put_member(arena, &map, 0, (struct member){key, member});
}

const struct value *value_heir(struct arena *arena, const struct value *prototype)
{
	struct value *heir = value_of_kind(arena, VALUE_OBJECT);
	heir->members = prototype->members;
	heir->count = prototype->count;
	heir->is_cut = prototype->is_cut;
	return settle(heir);
}

const struct value *value_without_item(struct arena *arena, const struct value *list,
				       size_t position)
{
	struct value *copy = value_copy(arena, list);
	struct member *members = copy_members(arena, copy, list->count - 1U);
	for (size_t i = position; i < copy->count; i++)
		members[i] = list->members[i + 1];
	return settle(copy);
}

const struct value *value_append(struct arena *arena, const struct value *list,
				 const struct value *item)
{
	if (list->kind != VALUE_LIST)
		return value_absorb(arena, list, item);
	return put_member(arena, list, list->count, (struct member){NULL, item});
}

bool value_is_constants(const struct value *value)
{
	if (value->kind == VALUE_TEXT)
		return value->flags & VALUE_CONSTANT && value->text && *value->text;
	for (size_t i = 0; i < value->count; i++)
		if (!value->members[i].value->text ||
		    !(value->members[i].value->flags & VALUE_CONSTANT))
			return false;
	return value->kind == VALUE_LIST && value->count && !value->taints;
}

const struct value *value_characters(struct arena *arena, const struct value *text)
{
	if (text->kind != VALUE_TEXT || !value_is_constants(text))
		return text;
	const struct value *list = value_of_kind(arena, VALUE_LIST);
	for (const char *at = text->text; *at && list->count < MAX_MEMBERS; at++) {
		/* The form keeps an escape as it was written. */
		size_t len = at[0] == '\\' && at[1] && strchr("nrt", at[1]) ? 2 : 1;
		list = value_append(arena, list, value_of_text(arena, name_of_bytes(at, len)));
		at += len - 1;
	}
	return list;
}

const struct value *value_element(struct arena *arena, const struct value *value)
{
	if (value_is_constants(value)) {
		struct value *sample =
			value->count
				? value_copy(arena, value_loosen(arena, value->members[0].value))
				: value_copy(arena,
					     value_loosen(
						     arena,
						     value_of_text(arena,
								   name_of_bytes(value->text, 1))));
		sample->among = value;
		return sample;
	}
	const struct value *element = NULL;
	if (!value->count || value->taints) {
		struct value *rest = value_with_taints(
			arena, &value_unknown, taints_refine(arena, value->taints, NAME("[]")));
		rest->path = value->path ? path_child(value->path, NAME("[]")) : NULL;
		const struct value *declared = value_member(value, NAME("[]"));
		rest->path = declared && declared->path ? declared->path : rest->path;
		rest->unread = value->unread;
		rest->model = value->model;
		element = rest;
	}
	for (size_t i = 0; i < value->count; i++)
		element = value_join(arena, element, value->members[i].value);
	if (element && value->is_cut) {
		struct value *some = value_copy(arena, element);
		some->is_cut = true;
		element = some;
	}
	return element ? value_loosen(arena, element) : &value_unknown;
}

static bool same_constant(const struct value *a, const struct value *b)
{
	if (!(a->flags & b->flags & VALUE_EXACT) || a->kind != b->kind)
		return false;
	if (a->kind == VALUE_LIST)
		return a->count == b->count;
	return a->number == b->number &&
	       (a->text == b->text || (a->text && b->text && strcmp(a->text, b->text) == 0));
}

/* Most joins and edits change nothing. Then all that they made since `mark` is waste. */
static const struct value *unless_same(struct arena *arena, const char *mark,
				       const struct value *old, const struct value *made)
{
	if (made == old)
		arena_rewind(arena, mark);
	return made;
}

static void join_items(struct arena *arena, struct value *joined, const struct value *a,
		       const struct value *b)
{
	struct member *members = copy_members(arena, joined, MAX_OF(a->count, b->count));
	for (size_t i = 0; i < joined->count; i++) {
		const struct value *item =
			value_join(arena, i < a->count ? a->members[i].value : NULL,
				   i < b->count ? b->members[i].value : NULL);
		members[i] = (struct member){NULL, item};
	}
}

/* One side of a join. Objects mostly list their members in one order, or share none. */
struct joined_object {
	const struct value *value;
	uint64_t keys[KEY_FILTER_WORDS]; /* a bit for each, once one has been sought out of order */
	bool has_keys;
};

static size_t key_bit(const char *key)
{
	return (size_t)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32) %
	       (KEY_FILTER_WORDS * 64);
}

static const struct value *partner_of(const char *key, size_t at, struct joined_object *other)
{
	const struct value *object = other->value;
	if (key && at < object->count && object->members[at].key == key)
		return object->members[at].value;
	for (size_t i = 0; !other->has_keys && i < object->count; i++) {
		size_t bit = key_bit(object->members[i].key);
		other->keys[bit / 64] |= UINT64_C(1) << bit % 64;
	}
	other->has_keys = true;
	size_t bit = key_bit(key);
	return other->keys[bit / 64] >> bit % 64 & 1 ? value_member(object, key) : NULL;
}

/* A member that one side does not list has that side's own taints there. */
static const struct value *join_member(struct arena *arena, const struct member *member,
				       const struct value *partner, const struct value *other)
{
	if (partner)
		return value_join(arena, member->value, partner);
	/* Most are methods, which have nothing to lose. */
	if (!other->taints && member->value->kind == VALUE_FUNCTION && !member->value->count &&
	    !member->value->flags && !member->value->truth)
		return member->value;
	if (!other->taints)
		return value_join(arena, member->value, &value_unknown);
	const char *mark = arena->next;
	struct value *rest = value_with_taints(arena, &value_unknown,
					       taints_refine(arena, other->taints, member->key));
	return unless_same(arena, mark, member->value, value_join(arena, member->value, rest));
}

static void join_members(struct arena *arena, struct value *joined, const struct value *a,
			 const struct value *b)
{
	struct member *members =
		copy_members(arena, joined, MIN_OF(a->count + b->count, MAX_RIVALS));
	struct joined_object left = {.value = a}, right = {.value = b};
	size_t count = 0;
	for (; count < a->count; count++) {
		const struct member *own = &a->members[count];
		members[count] = (struct member){
			own->key, join_member(arena, own, partner_of(own->key, count, &right), b)};
	}
	for (size_t i = 0; i < b->count; i++) {
		if (partner_of(b->members[i].key, i, &left))
			continue;
		if (has_room_at(count, b->members[i].value))
			members[count++] = (struct member){
				b->members[i].key, join_member(arena, &b->members[i], NULL, a)};
		else
			joined->taints = taints_union(arena, joined->taints,
						      value_all_taints(arena, b->members[i].value));
	}
	joined->count = (uint16_t)count;
}

static int interest(const struct value *value)
{
	return (value->kind >= VALUE_LIST) * 16 + !!(value->flags & VALUE_TAINTED) * 8 +
	       !!(value->flags & (VALUE_TYPED | VALUE_CARRIER)) * 4 + !!value->path * 2 +
	       !!value->text;
}

static bool is_unchanged(const struct value *a, const struct value *joined)
{
	for (size_t i = 0; a->count == joined->count && i < a->count; i++)
		if (a->members[i].value != joined->members[i].value)
			return false;
	return a->count == joined->count && a->flags == joined->flags &&
	       a->truth == joined->truth && a->taints == joined->taints &&
	       a->key_taints == joined->key_taints && a->text == joined->text &&
	       a->path == joined->path && a->unread == joined->unread && !a->search &&
	       a->among == joined->among && a->rivals == joined->rivals &&
	       a->has_exact_class == joined->has_exact_class && a->is_cut == joined->is_cut &&
	       a->model == joined->model && a->when_true == joined->when_true &&
	       a->when_false == joined->when_false;
}

static const struct rival *add_rival(struct arena *arena, const struct value *first,
				     const struct rival *rivals, const struct value *other)
{
	const void *code = code_of(other);
	if (!code || code == code_of(first) || (rivals && rivals->length == MAX_RIVALS))
		return rivals;
	for (const struct rival *rival = rivals; rival; rival = rival->next)
		if (code_of(rival->value) == code)
			return rivals;
	struct rival *added = arena_alloc(arena, sizeof(*added));
	*added = (struct rival){other, rivals, rivals ? rivals->length + 1 : 1};
	return added;
}

static const struct rival *join_rivals(struct arena *arena, const struct value *a,
				       const struct value *b)
{
	const struct rival *rivals = add_rival(arena, a, a->rivals, b);
	for (const struct rival *rival = b->rivals; rival && rival != a->rivals;
	     rival = rival->next)
		rivals = add_rival(arena, a, rivals, rival->value);
	return rivals;
}

const struct value *value_join(struct arena *arena, const struct value *a, const struct value *b)
{
	if (!a || !b || a == b)
		return a ? a : b;
	if (interest(b) > interest(a))
		return value_join(arena, b, a);
	const char *mark = arena->next;
	if (b->count && (a->kind == VALUE_LIST) != (b->kind == VALUE_LIST))
		b = flatten(arena, b);
	if (a->weight + b->weight > 2 * MAX_WEIGHT)
		b = flatten(arena, b);

	struct value room = *a, *joined = &room;
	joined->taints = taints_union(arena, a->taints, b->taints);
	joined->key_taints = taints_union(arena, a->key_taints, b->key_taints);
	joined->text = a->text ? a->text : b->text;
	joined->path = a->path ? a->path : b->path;
	joined->unread = a->unread ? a->unread : b->unread;
	joined->search = NULL;
	joined->model = a->model ? a->model : b->model;
	joined->is_cut |= b->is_cut;
	joined->has_exact_class &= b->has_exact_class || !b->class;
	joined->among = a->among == b->among ? a->among : NULL;
	joined->rivals = join_rivals(arena, a, b);
	joined->truth = (int8_t)(a->truth == b->truth ? a->truth : 0);
	joined->flags &= b->flags | (uint8_t) ~(VALUE_CONSTANT | VALUE_PLAIN);
	joined->flags &= same_constant(a, b) ? UINT8_MAX : (uint8_t)~VALUE_EXACT;
	joined->when_true = a->truth < 0   ? b->when_true
			    : b->truth < 0 ? a->when_true
					   : facts_shared(arena, a->when_true, b->when_true);
	joined->when_false = a->truth > 0   ? b->when_false
			     : b->truth > 0 ? a->when_false
					    : facts_shared(arena, a->when_false, b->when_false);
	if (a->members != b->members || a->count != b->count)
		(a->kind == VALUE_LIST ? join_items : join_members)(arena, joined, a, b);
	return unless_same(arena, mark, a,
			   is_unchanged(a, settle(joined)) ? a : value_copy(arena, joined));
}

/* As in `{valid: false, reason}`. */
static bool is_verdict(const struct member *member)
{
	return member->value->kind == VALUE_BOOL &&
	       words_contain("ok valid isValid is_valid safe isSafe allowed success", member->key);
}

/* `count` if it has none. */
static size_t status_position(const struct value *results)
{
	if (!results->count || results->kind != VALUE_LIST) {
		size_t at = results->kind == VALUE_OBJECT && results->count <= MAX_VERDICT_MEMBERS
				    ? 0
				    : results->count;
		while (at < results->count && !is_verdict(&results->members[at]))
			at++;
		return at;
	}
	size_t last = results->count - 1U;
	return results->members[0].value->kind == VALUE_BOOL &&
			       results->members[last].value->kind != VALUE_BOOL
		       ? 0
		       : last;
}

const struct value *value_status(const struct value *results)
{
	size_t at = status_position(results);
	return at < results->count ? results->members[at].value : &value_unknown;
}

const struct value *value_with_status(struct arena *arena, const struct value *results,
				      const struct value *status)
{
	size_t at = status_position(results);
	return put_member(arena, results, at, (struct member){results->members[at].key, status});
}

static const struct value *under(struct arena *arena, const struct value *value,
				 const struct fact *facts)
{
	if (!value || !facts)
		return value;
	struct value *copy = value_copy(arena, value_apply_facts(arena, value, facts));
	copy->when_true = facts_union(arena, copy->when_true, facts);
	copy->when_false = facts_union(arena, copy->when_false, facts);
	if (status_position(copy) < copy->count && !value_status(copy)->count) {
		struct member *status =
			&copy_members(arena, copy, copy->count)[status_position(copy)];
		status->value = under(arena, status->value, facts);
	}
	return copy;
}

const struct value *value_join_under(struct arena *arena, const struct value *a,
				     const struct fact *a_facts, const struct value *b,
				     const struct fact *b_facts)
{
	if (a == b || a_facts == b_facts)
		return value_join(arena, a, b);
	return value_join(arena, under(arena, a, a_facts), under(arena, b, b_facts));
}

const struct value *value_edit_taints(struct arena *arena, const struct value *value,
				      taint_edit *edit, void *context)
{
	if (!(value->flags & VALUE_TAINTED))
		return value;
	const struct taints *taints = taints_edit(arena, value->taints, edit, context),
			    *key_taints = taints_edit(arena, value->key_taints, edit, context);
	struct value *copy = NULL;
	struct member *members = NULL;
	for (size_t i = 0; i < value->count; i++) {
		const struct value *member =
			value_edit_taints(arena, value->members[i].value, edit, context);
		if (member == value->members[i].value)
			continue;
		if (!copy) {
			copy = value_copy(arena, value);
			members = copy_members(arena, copy, value->count);
		}
		members[i].value = member;
	}
	if (!copy && taints == value->taints && key_taints == value->key_taints)
		return value;
	copy = copy ?: value_copy(arena, value);
	copy->taints = taints;
	copy->key_taints = key_taints;
	return copy;
}
