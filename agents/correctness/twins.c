#include "agents/correctness/twins.h"

#include "agents/code/definers.h"
#include "agents/code/edits.h"
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"
#include "agents/job/search.h"

#define MIN_NAME_BYTES 7
#define MAX_FILES 30
#define MAX_SCANS 20

struct use_search {
	enum family family;
	const char *object;
	struct spelling *twin;
	unsigned files;
};

static bool may_use(struct source *source, void *context)
{
	const struct use_search *search = context;
	return search->files < MAX_FILES && source_is_own_code(source, search->family);
}

static void offer_uses(struct source *source, const char *text, void *context)
{
	struct use_search *search = context;
	const char *end = text + source_size(source);
	search->files++;
	for (const char *at = text; (at = find_word(at, (size_t)(end - at), search->object));
	     at++) {
		const char *after = at + strlen(search->object),
			   *member = after + strspn(after, "?.->:");
		size_t len = 0;
		while (is_word_byte(member[len]))
			len++;
		if (member > after && len + 1 >= MIN_NAME_BYTES)
			spelling_offer(search->twin, name_of_bytes(member, len), NULL, NULL);
	}
}

/* Among what the project asks of objects that have this one's name. */
static void offer_fellows(struct inspection *in, const struct form *object, struct spelling *twin)
{
	struct view *view = in->source->view;
	const char *name = form_last_name(object) ?: "";
	struct use_search search = {in->scopes->language->family, name + strspn(name, "$@#"), twin,
				    0};
	uintptr_t scans = (uintptr_t)map_get(&view->memo, "fellows:") + 1;
	map_put(&view->memo, "fellows:", (void *)scans);
	if (!is_word_byte(*search.object) || scans > MAX_SCANS)
		return;
	offer_uses(in->source, in->source->code, &search);
	if (!twin->nearest)
		view_search_name(view, search.object, may_use, offer_uses, &search);
}

/* A pair such as `is_set` and `in_set`, or `get_x` and `set_x`, is two words and no slip. */
static bool is_variant(const struct spelling *twin)
{
	const char *name = twin->name, *other = twin->nearest;
	size_t len = strlen(name), other_len = strlen(other), same = 0;
	while (name[same] && name[same] == other[same])
		same++;
	return !twin->distance ||
	       (twin->distance == 1 && !strpbrk(other, "?!=") &&
		(len != other_len ? !strchr("dr", (len > other_len ? name : other)[same]) ||
					    same + 1 < MAX_OF(len, other_len)
				  : name[same + 1] != other[same + 1]));
}

/* A library may have the plural of any name, and a base the method that the class's own wraps. */
static bool may_be_librarys(const struct form *field, struct symbol owner,
			    const struct spelling *twin)
{
	if (owner.kind == SYMBOL_MODULE || !(class_gaps(owner) & CLASS_HAS_UNKNOWN_BASE))
		return false;
	return text_starts_with(twin->name, twin->nearest) ||
	       text_starts_with(twin->nearest, twin->name) || *twin->nearest == '_' ||
	       (twin->form && form_holds(twin->form, field));
}

bool find_member_twin(struct inspection *in, const struct form *field, struct symbol owner,
		      struct spelling *twin)
{
	const struct form *object = form_object(field);
	const struct change *change = source_change(in->source);
	bool is_method = scopes_is_called(in->scopes, field) || in->does->calls_without_parentheses;
	if (strlen(field->name) < MIN_NAME_BYTES || count_name_words(field->name) < 2 ||
	    strpbrk(field->name, "0123456789?!@") ||
	    (in->source->view->tree == TREE_HEAD &&
	     !(change && change_adds(change, field->line, field->end_line))) ||
	    is_tested(in->scopes, field) ||
	    symbol_of(in->source, place_root(object)).kind == SYMBOL_LIBRARY)
		return false;
	spelling_offer_members(twin, owner);
	bool is_known = owner.kind == SYMBOL_CLASS || owner.kind == SYMBOL_MODULE;
	if (is_known ? !twin->nearest
		     : scopes_receiver(in->scopes, object) || object->name == NAME("this"))
		return false;
	if (!word_is_only_in(in->source, field->name))
		return false;
	if (!is_known)
		offer_fellows(in, object, twin);
	if (!twin->nearest || !is_variant(twin) || may_be_librarys(field, owner, twin))
		return false;
	/* Data from outside has its own style, so there only a slip of the pen tells. */
	return (is_known    ? is_method || twin->form->kind == FORM_FUNCTION || !twin->distance
		: is_method ? view_definers(in->source->view, in->scopes->language->family,
					    twin->nearest) != NULL
			    : spelling_is_slip(twin, in->source)) &&
	       !source_is_test(in->source);
}
