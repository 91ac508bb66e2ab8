/* Arguments whose names, or whose being constant, show that they stand in the wrong place. */
#include <ctype.h>

#include "agents/code/role.h"
#include "agents/correctness/likely_class.h"
#include "agents/correctness/spelling.h"

#define RULE "correctness/swapped-arguments"
#define MAX_ARGUMENTS 16
#define MIN_NAME_BYTES 3
/* A reply goes the other way. */
#define ENDS "sender receiver recipient source destination src dst from local remote"
#define REPLYING_WORDS "reply response respond answer ack"

/* Without sigils, or the "get" of a getter. "" unless it is a plain name, field or getter. */
static const char *plain_name(const struct form *form)
{
	form = form->kind == FORM_ASSIGN ? form_target(form) : form; /* `index++` */
	bool is_call = form->kind == FORM_CALL && form->count == 1;
	form = is_call ? form_callee(form) : form;
	const char *name = form->kind == FORM_NAME || form->kind == FORM_FIELD ? form->name : "";
	name += strspn(name, "$@#_");
	if (is_call && text_starts_with(name, "get") && !islower((unsigned char)name[3]))
		name += strlen("get") + (name[3] == '_');
	return strlen(name) >= MIN_NAME_BYTES ? name : "";
}

static bool names_match(const struct form *argument, const struct form *parameter)
{
	return *plain_name(argument) &&
	       spelt_alike(plain_name(argument), plain_name(form_target(parameter)));
}

/* `user.ID` for `userID`, and `config_filename` for `filename`. */
static bool names_agree(struct inspection *in, const struct form *argument,
			const struct form *parameter)
{
	const char *name = plain_name(form_target(parameter)), *own = form_last_name(argument),
		   *owner = form_last_name(form_object(argument));
	if (!*name || !own || argument->kind == FORM_CALL)
		return names_match(argument, parameter);
	own += strspn(own, "$@#_");
	size_t len = strlen(name), own_len = strlen(own);
	if (own_len > len && islower((unsigned char)*own) && !strcasecmp(own + own_len - len, name))
		return own[own_len - len - 1] == '_' || isupper((unsigned char)own[own_len - len]);
	return names_match(argument, parameter) ||
	       (owner &&
		spelt_alike(arena_format(in->arena, "%s%s", owner + strspn(owner, "$@#_"), own),
			    name));
}

/* The end of one thing may well be the start of another. */
static bool have_one_owner(struct inspection *in, const struct form *a, const struct form *b)
{
	a = form_object(a->kind == FORM_CALL ? form_callee(a) : a);
	b = form_object(b->kind == FORM_CALL ? form_callee(b) : b);
	return a->kind == FORM_NONE || b->kind == FORM_NONE ||
	       text_equal(quote(in, a), quote(in, b));
}

static void suggest_exchange(struct inspection *in, struct finding *found, const struct form *a,
			     const struct form *b)
{
	const char *code = in->source->code;
	if (a->end <= b->start && !((a->flags | b->flags) & (FORM_BY_REFERENCE | FORM_AWAITED)) &&
	    code[a->end] == ',' && strchr(",)", code[b->end]) && strchr("( ", code[a->start - 1]) &&
	    code[b->start - 1] == ' ')
		bug_suggest(in, found, a->start, b->end,
			    arena_format(in->arena, "%.*s%.*s%.*s", (int)(b->end - b->start),
					 code + b->start, (int)(b->start - a->end), code + a->end,
					 (int)(a->end - a->start), code + a->start));
}

struct twin_search {
	const struct form *call;
	bool found;
};

static bool find_twin(const struct form *form, void *context)
{
	struct twin_search *search = context;
	search->found |= form->kind == FORM_CALL && form != search->call &&
			 form_last_name(form) == form_last_name(search->call);
	return !search->found;
}

static bool is_recursive(struct inspection *in, const struct form *call,
			 const struct signature *signature)
{
	return signature->function.source == in->source &&
	       form_holds(signature->function.form, call);
}

/* It is recursive, is one of two calls that may try both orders, or says what it does. */
static bool may_be_meant(struct inspection *in, const struct form *call,
			 const struct signature *signature)
{
	const struct form *caller = function_around(in, call);
	struct twin_search search = {call, false};
	form_walk(caller->kind == FORM_NONE ? source_form(in->source) : caller, find_twin, &search);
	const struct form *user = scopes_parent(in->scopes, call);
	while (user->kind == FORM_OR)
		user = scopes_parent(in->scopes, user);
	const char *result = form_last_name(form_target(user));
	return search.found || (result && name_has_word(result, EXCHANGING_WORDS)) ||
	       is_recursive(in, call, signature) ||
	       (caller->name && name_has_word(caller->name, EXCHANGING_WORDS));
}

/* The caller has a variable named as this parameter and passes it nowhere, and what follows is
 * named as the parameters one place on. */
static bool check_left_out(struct inspection *in, const struct form *call,
			   const struct signature *signature, uint32_t at, uint32_t count)
{
	const struct form *name = form_target(signature->parameters[at]);
	const struct region *caller = scopes_around(in->scopes, call);
	const struct variable *own = NULL;
	for (; caller && caller->kind != REGION_CLASS && !own && name->kind == FORM_NAME;
	     caller = caller->parent)
		own = scopes_find(in->scopes, caller, name->name);
	if (!own || !own->sites || own->sites->form->kind != FORM_PARAMETER ||
	    count != call->count - 1 || count >= signature->count || count < signature->required ||
	    form_mentions(in, call, name->name) || own->sites->form == signature->parameters[at])
		return false;
	for (uint32_t i = at; i < count; i++)
		if (!names_match(call->kids[i + 1], signature->parameters[i + 1]))
			return false;
	struct finding *found =
		bug(in, RULE, call, NULL, "`%s` is left out, so `%s` gets `%s` in its place.",
		    name->name, form_last_name(call), quote(in, call->kids[at + 1]));
	bug_show(found, signature->function.source, signature->function.form, "its parameters");
	bug_suggest(in, found, call->kids[at + 1]->start, call->kids[at + 1]->start,
		    arena_format(in->arena, "%s, ", name->name));
	return true;
}

/* Two arguments in a row are named as the parameters one place on. */
static bool check_shifted(struct inspection *in, const struct form *call,
			  const struct signature *signature, uint32_t at, uint32_t count)
{
	if (at + 2 > count || count >= signature->count || count < signature->required ||
	    in->scopes->rules->is_compiled || is_recursive(in, call, signature))
		return false;
	for (uint32_t i = at; i < at + 2; i++)
		if (!names_match(call->kids[i + 1], signature->parameters[i + 1]) ||
		    signature->parameters[i + 1]->flags & (FORM_REST | FORM_KEYWORD_ONLY))
			return false;
	/* The function may sort its arguments out. */
	struct inspection there = inspection_of(in, signature->function.source);
	if (form_mentions(&there, signature->function.form, "typeof") ||
	    form_mentions(&there, signature->function.form, "arguments"))
		return false;
	bug_show(bug(in, RULE, call, NULL,
		     "`%s` gets `%s` and `%s` one place too early, so an argument seems to be left "
		     "out.",
		     form_last_name(call), quote(in, call->kids[at + 1]),
		     quote(in, call->kids[at + 2])),
		 signature->function.source, signature->function.form, "its parameters");
	return true;
}

static const char *last_word(struct inspection *in, const char *name)
{
	const char *start = name + strlen(name);
	while (start > name && start[-1] != '_' && !isupper((unsigned char)*start))
		start--;
	char *word = arena_format(in->arena, "%s", start);
	*word = (char)tolower((unsigned char)*word);
	return word;
}

static void check_names(struct inspection *in, const struct form *call, uint32_t count)
{
	struct signature signature = {0};
	if (!likely_signature(in, call, &signature) || !signature.keeps_parameters)
		return;
	const struct form *const *parameters = signature.parameters;
	struct form *const *arguments = call->kids + 1;
	uint32_t usable = 0;
	while (usable < MIN_OF(signature.count, MAX_ARGUMENTS) &&
	       !(parameters[usable]->flags & (FORM_REST | FORM_KEYWORD_ONLY | FORM_TAKES_BLOCK)))
		usable++;
	for (uint32_t i = 0; i < MIN_OF(count, usable); i++) {
		if (check_left_out(in, call, &signature, i, count) ||
		    check_shifted(in, call, &signature, i, count))
			return;
		for (uint32_t j = i + 1; j < usable; j++) {
			const char *own = plain_name(form_target(parameters[i])),
				   *other = plain_name(form_target(parameters[j]));
			bool crosses = j < count && names_agree(in, arguments[j], parameters[i]) &&
				       !names_agree(in, arguments[i], parameters[i]) &&
				       !names_agree(in, arguments[j], parameters[j]) &&
				       have_one_owner(in, arguments[i], arguments[j]);
			/* An optional parameter was passed over, and the next one's value took its
			 * place. */
			bool skips = j >= count && i + 1 == count && count == call->count - 1 &&
				     *own &&
				     parameters[i]->flags & parameters[j]->flags & FORM_OPTIONAL &&
				     !strcasestr(own, other) && !strcasestr(other, own);
			if (!(crosses ? names_agree(in, arguments[i], parameters[j])
				      : skips && names_match(arguments[i], parameters[j])) ||
			    name_has_word(own, SYMMETRIC_WORDS) ||
			    (name_has_word(own, ENDS) &&
			     name_has_word(function_around(in, call)->name, REPLYING_WORDS)) ||
			    (crosses ? may_be_meant : is_recursive)(in, call, &signature))
				continue;
			struct finding *found = bug(
				in, RULE, call, NULL,
				"`%s` gets `%s` as its `%s`, and %s as its `%s`.",
				form_last_name(call), quote(in, arguments[i]), own,
				crosses ? arena_format(in->arena, "`%s`", quote(in, arguments[j]))
					: "nothing",
				other);
			bug_show(found, signature.function.source, signature.function.form,
				 "its parameters");
			if (crosses)
				suggest_exchange(in, found, arguments[i], arguments[j]);
			else if (name_has_word(own, last_word(in, other)))
				found->severity = SEVERITY_LOW; /* one size may serve as another */
			return;
		}
	}
}

static bool is_constant(const struct form *form)
{
	const char *name = form->kind == FORM_NAME || form->kind == FORM_FIELD ? form->name : "";
	return form->kind == FORM_TEXT || form->kind == FORM_REGEX || form->kind == FORM_CONCAT ||
	       isupper((unsigned char)*name);
}

/* A library call that examines a literal, for what a variable holds. */
static void check_subject(struct inspection *in, const struct form *call, uint32_t count)
{
	const char *cursor = in->runtime->subject_calls ? in->runtime->subject_calls : "",
		   *word = NULL;
	const char *title = callee_title(in, call);
	for (size_t len; (len = words_next(&cursor, &word));) {
		uint32_t at = (uint32_t)(word[len - 1] - '0');
		if (*word != *title || at >= count ||
		    !patterns_match(name_of_bytes(word, len - 2), title))
			continue;
		const struct form *subject = call->kids[at + 1], *other = call->kids[at ? 1 : 2];
		if (subject->kind != FORM_TEXT || !*subject->name || is_constant(other) ||
		    source_is_test(in->source))
			return;
		struct finding *found = bug(in, RULE, call, NULL,
					    "`%s` examines the constant `%s` here, and takes `%s` "
					    "for what to look for.",
					    title, quote(in, subject), quote(in, other));
		suggest_exchange(in, found, at ? other : subject, at ? subject : other);
	}
}

static void visit(struct inspection *in, const struct form *call)
{
	uint32_t count = 0;
	bool is_named = false;
	form_each_item (argument, call) {
		if (argument->kind == FORM_PAIR || argument->kind == FORM_SPREAD)
			break;
		is_named |= *plain_name(argument) != '\0';
		count++;
	}
	if (count >= 2)
		check_subject(in, call, count);
	if (is_named && form_last_name(call) && (count >= 2 || in->runtime->on_missing_argument))
		check_names(in, call, count);
}

const struct check check_swapped_arguments = {.kinds = KIND(FORM_CALL), .visit = visit};
