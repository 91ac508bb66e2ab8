/* A function that ends by working out its result, and does not return it. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/likely_class.h"
#include "agents/correctness/stated_types.h"
#include "agents/job/search.h"

#define RULE "correctness/dropped-result"
#define MAX_CALLING_FILES 4
#define MAX_SCANS 20
#define NO_RESULTS "None void undefined NoReturn Never never any Any mixed null object unknown *"

static bool returns_value(struct inspection *in, const struct form *form, const void *function)
{
	return form->kind == FORM_RETURN && exists(form_value(form)) &&
	       function_around(in, form) == function;
}

/* Its result goes into an operation, another call or a variable. */
static bool takes_result(struct inspection *in, const struct form *call, const void *context)
{
	const struct form *function = context;
	if (call->kind != FORM_CALL || form_last_name(call) != function->name)
		return false;
	const struct form *user = parent_of(in, call);
	bool is_taken = user->kind == FORM_CONCAT || user->kind == FORM_BINARY ||
			(user->kind == FORM_ASSIGN && form_value(user) == call) ||
			(user->kind == FORM_PAIR && form_value(user) == call) ||
			(user->kind == FORM_CALL && !(user->flags & FORM_IMPLIED) &&
			 !name_has_word(form_last_name(user), "resolve expect"));
	return is_taken && (!(function->flags & FORM_ASYNC) || call->flags & FORM_AWAITED) &&
	       symbol_of(in->source, form_callee(call)).form == function;
}

/* A call that gives something, as far as can be told. */
static bool has_value(struct inspection *in, const struct form *last)
{
	if (last->kind != FORM_CALL || last->flags & FORM_IMPLIED || only_logs(last) ||
	    !form_last_name(last))
		return false;
	struct symbol callee = symbol_of(in->source, form_callee(last));
	if (callee.kind != SYMBOL_FUNCTION)
		return call_fits("*.get *.get[A-Z_]* *.find* *.join *.format *.map *.filter", last);
	struct inspection there = inspection_of(in, callee.source);
	return exists(find_form(&there, form_body(callee.form), returns_value, callee.form));
}

struct taker_search {
	struct inspection *in;
	const struct form *function, *found;
	struct source *source;
	sources files;
};

static bool may_take(struct source *source, void *context)
{
	const struct taker_search *search = context;
	return search->files.len < MAX_CALLING_FILES && source != search->in->source &&
	       source_is_own_code(source, search->in->scopes->language->family);
}

/* Only a file that may assign the result is worth parsing. */
static void note_caller(struct source *source, const char *text, void *context)
{
	struct taker_search *search = context;
	const char *name = search->function->name, *end = text + source_size(source);
	for (const char *at = text; (at = find_word(at, (size_t)(end - at), name)); at++) {
		const char *line = memrchr(text, '\n', (size_t)(at - text)) ?: text;
		if (at[strlen(name)] == '(' &&
		    memmem(line, (size_t)(at - line), " = ", strlen(" = "))) {
			vec_push(&search->files, source);
			return;
		}
	}
}

static void find_taker(struct taker_search *search)
{
	struct inspection *in = search->in;
	search->source = in->source;
	search->found =
		source_size(in->source) <= MAX_SEARCHED_BYTES
			? find_form(in, source_form(in->source), takes_result, search->function)
			: form_none();
	uintptr_t scans = (uintptr_t)map_get(&in->source->view->memo, "takers:");
	if (exists(search->found) || scans >= MAX_SCANS ||
	    !is_compound_name(search->function->name) ||
	    exists(function_around(in, search->function)))
		return;
	map_put(&in->source->view->memo, "takers:", (void *)(scans + 1));
	view_search_name(in->source->view, search->function->name, may_take, note_caller, search);
	vec_each (file, &search->files)
		if (!exists(search->found) && source_scopes(*file)) {
			struct inspection there = inspection_of(in, *file);
			search->source = *file;
			search->found = find_form(&there, source_form(*file), takes_result,
						  search->function);
		}
	vec_release(&search->files);
}

/* An override that passes the call on to a method which ends by returning what it works out. */
static bool drops_inherited(struct inspection *in, const struct form *function,
			    const struct form *call)
{
	if (form_object(form_callee(call))->name != NAME("super") ||
	    form_last_name(call) != function->name)
		return false;
	struct symbol inherited = symbol_of(in->source, form_callee(call));
	const struct form *leave = inherited.kind == SYMBOL_FUNCTION
					   ? last_statement(form_body(inherited.form))
					   : form_none();
	return leave->kind == FORM_RETURN && exists(form_value(leave)) &&
	       !is_literal(form_value(leave)) &&
	       form_last_name(form_value(leave)) != function->name;
}

static void visit(struct inspection *in, const struct form *function)
{
	const struct form *last = last_statement(form_body(function));
	if (in->scopes->rules->is_compiled || !function->name || last->kind != FORM_CALL ||
	    function->flags & (FORM_YIELDS | FORM_GENERATOR) ||
	    !is_undecorated(in->scopes->rules, function) ||
	    text_equal(function->name, in->does->constructor) ||
	    exists(find_form(in, form_body(function), returns_value, function)) ||
	    bugs_have(in->bugs, RULE, last->line) || !has_value(in, last))
		return;
	const char *type = stated_result_of(in, function);
	struct taker_search search = {.in = in, .function = function};
	find_taker(&search);
	const struct form *taker = search.found;
	bool is_declared = type &&
			   exists(form_annotation(first_statement(form_results(function)))) &&
			   !words_contain(NO_RESULTS, type);
	if ((!is_declared && !exists(taker) && !drops_inherited(in, function, last)) ||
	    source_is_test(in->source))
		return;
	struct finding *found = bug(in, RULE, last, function->name,
				    "`%s` ends without returning this value, so callers get %s.",
				    function->name, pitfalls_of(in)->null);
	bug_show(found, search.source, exists(taker) ? taker : NULL, "this takes the result");
	if (!(last->flags & FORM_AWAITED))
		bug_suggest(in, found, last->start, last->start, "return ");
}

const struct check check_forgotten_return = {.kinds = KIND(FORM_FUNCTION), .visit = visit};
