#include "agents/flow/input_getters.h"

#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"

#define MAX_DEFINERS 8
#define INPUT_WORDS                                                                            \
	"request req param params parameter parameters arg args input form cookie header "     \
	"post posted query-string query-value get-query upload uploaded payload redirect-url " \
	"next-url return-url return-to back-url"
#define REQUEST_OWNERS "request req input params"
#define GETTING_VERBS "get read fetch"
#define OTHER_VERBS "set add put is has new make build create send do validate check delete remove"

static bool is_named_as_getter(const struct call *call)
{
	const char *name = call->path->name;
	const struct form *owner = call->receiver.form ?: form_none();
	bool is_named = owner->kind == FORM_NAME || owner->kind == FORM_FIELD;
	const char *key = constant_operand(call);
	bool takes_key = key && call->operands[0].value->text && !strpbrk(key, " ./");
	return (name_has_word(name, INPUT_WORDS) ||
		(takes_key && !call->receiver.value && name_has_word(name, GETTING_VERBS)) ||
		(is_named && name_has_word(owner->name, REQUEST_OWNERS))) &&
	       !name_has_word(name, OTHER_VERBS);
}

static bool speaks_of_request(const struct engine *e, struct source *file)
{
	return project_file_names(e->project, file, &e->rules->request_words);
}

static bool has_definer_of_input(struct engine *e, const char *name)
{
	struct view *view = e->project->view;
	auto_free char *key = xformat("input getter:%d:%s", e->family, name);
	const void *known = map_get(&view->memo, key);
	if (known)
		return known == view;
	bool found = false;
	const struct definer *at = view_definers(view, e->family, name);
	for (unsigned seen = 0; at && !found && seen < MAX_DEFINERS; at = at->next, seen++)
		found = speaks_of_request(e, at->source);
	map_put(&view->memo, key, found ? view : (void *)view->index);
	return found;
}

static bool may_read_request(struct engine *e, const struct call *call)
{
	struct link *link = call->callee->unread;
	if (link)
		link_resolve(e->project, link);
	if (!link || !link->count)
		return has_definer_of_input(e, call->path->name);
	for (size_t i = 0; i < MIN_OF(link->count, MAX_DEFINERS); i++)
		if (speaks_of_request(e, link->targets[i]))
			return true;
	/* It may be an ancestor's. */
	return call->receiver.value && has_definer_of_input(e, call->path->name);
}

const struct value *follow_input_getter(struct engine *e, const struct call *call)
{
	const struct value *receiver = call->receiver.value;
	if (!call->path || call->at->flags & FORM_NEW || (!receiver && !call->callee->unread) ||
	    !is_named_as_getter(call) ||
	    (receiver && taints_without(e->arena, receiver->taints, FROM_PARAMETER)) ||
	    is_described(e, call->path) || source_is_in_test_suite(e->file) ||
	    !may_read_request(e, call))
		return NULL;
	want_files(e, call->callee->unread, NULL, call->at);
	want_inherited(e, call, NULL);
	return receiver ? call_elsewhere(e, call, receiver, NULL) : NULL;
}

const char *input_key(const struct operand *operand)
{
	const struct form *form = operand->form;
	if (operand->keyword || operand->value->flags & (VALUE_TAINTED | VALUE_CARRIER))
		return NULL;
	bool is_constant = form && (form->kind == FORM_NAME || form->kind == FORM_FIELD) &&
			   isupper((unsigned char)*form->name);
	return value_key(operand->value) ?: is_constant ? form->name : NULL;
}

static void add_key(struct taint *taint, void *key)
{
	if (taint->origin == FROM_REQUEST && taint->id->name != key)
		taint->id = path_child(taint->id, key);
}

const struct value *input_by_key(struct engine *e, const struct call *call,
				 const struct value *result)
{
	if (!result->taints || result->count)
		return result;
	const char *key = NULL;
	for (const struct operand *at = call->operands; at < call->operands + call->count; at++) {
		if (at->value->flags & VALUE_TAINTED && !(at->value->flags & VALUE_CARRIER))
			return result;
		key = key ?: at->value->kind <= VALUE_TEXT ? input_key(at) : NULL;
	}
	return key ? value_with_taints(e->arena, result,
				       taints_edit(e->arena, result->taints, add_key, (void *)key))
		   : result;
}
