/* A format whose placeholders do not fit the values that it is given. */
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/placeholders.h"
#include "agents/correctness/plain_types.h"
#include "agents/correctness/spelling.h"

#define RULE "correctness/broken-format"
#define MAX_WRAPPERS 3
#define MAX_WRAPPER_BYTES 2000
#define MAX_FORMAT_PARTS 64
#define SINGLE_THINGS \
	"code count id index message msg name path slug status text title token type url"

enum style {
	STYLE_UNKNOWN,
	STYLE_PRINTF,
	STYLE_PRINTF_LOGGER, /* it survives a mismatch */
	STYLE_LENIENT,       /* ... and shows extra values */
	STYLE_BRACE_LOGGER,
	STYLE_ANY_LOGGER,
	STYLE_VERBATIM,
};

/* What a call does with its argument at `position`, and those after it. */
struct formatter {
	enum style style;
	uint32_t position;
	struct symbol wrapper; /* the project's function that was called, if any */
};

static bool add_text(struct buf *text, const struct form *form, unsigned room)
{
	/* A translation keeps its placeholders. */
	if (form->kind == FORM_CALL && form->count == 2 && form_callee(form)->kind == FORM_NAME &&
	    words_contain("_ gettext", form_callee(form)->name) &&
	    strpbrk(form->kids[1]->kind == FORM_TEXT ? form->kids[1]->name : "", "%{"))
		form = form->kids[1];
	if (form->kind == FORM_TEXT)
		buf_add_text(text, form->name);
	if (!room ||
	    (form->kind != FORM_CONCAT && !(form->kind == FORM_BINARY && form->name == NAME("+"))))
		return form->kind == FORM_TEXT && !(form->flags & FORM_INEXACT);
	form_each (part, form)
		if (!add_text(text, part, room - 1))
			return false;
	return true;
}

/* NULL unless it is made of literals alone. */
static const char *text_of(struct inspection *in, const struct form *form)
{
	auto_buf struct buf text = BUF_INIT(8 * KIB);
	return add_text(&text, form, MAX_FORMAT_PARTS) && !text.overflowed
		       ? arena_copy(in->arena, buf_text(&text), text.len)
		       : NULL;
}

/* A call that names a logger and a level, and so takes a format. */
static bool takes_log_format(const struct form *call)
{
	const struct form *callee = form_callee(call);
	const char *object = form_last_name(form_object(callee));
	return object && name_has_word(object, "log logger logging console") &&
	       name_has_word(callee->name,
			     "trace debug info warn warning error exception critical fatal log");
}

/* A project's own module may have the name of the library's, and another style. */
static bool imports_logger(struct source *source, const char *modules)
{
	vec_each (import, source_imports(source))
		if (words_contain(modules, import->module))
			return true;
	return false;
}

static enum style logger_style(struct inspection *in, struct source *source)
{
	const char *text = source_text(source);
	const struct runtime *runtime = in->runtime;
	bool braces = runtime->brace_loggers && text_has_word(text, runtime->brace_loggers),
	     printf = runtime->printf_loggers && imports_logger(source, runtime->printf_loggers);
	if (braces == printf || strstr(text, "ormatterLogger"))
		return STYLE_ANY_LOGGER;
	return braces ? STYLE_BRACE_LOGGER : STYLE_PRINTF_LOGGER;
}

/* `log = Adapter(logging.getLogger())` may take any style. */
static bool is_adapted(struct source *source, const struct form *logger)
{
	struct symbol symbol = symbol_of(source, logger);
	const struct form *value =
		symbol.kind == SYMBOL_VARIABLE ? form_value(symbol.form) : form_none();
	return value->kind == FORM_CALL &&
	       !name_fits("getLogger getChild LoggerAdapter get*_logger", form_last_name(value));
}

static enum style library_style(struct inspection *in, struct source *source,
				const struct form *call)
{
	const char *title = callee_title(in, call);
	if (patterns_match(in->runtime->printf_calls, title))
		return STYLE_PRINTF;
	if (patterns_match(in->runtime->lenient_calls, title))
		return STYLE_LENIENT;
	if (patterns_match(in->runtime->verbatim_calls, title))
		return STYLE_VERBATIM;
	if (!takes_log_format(call))
		return STYLE_UNKNOWN;
	return in->runtime->text_formats_braces &&
			       is_adapted(source, form_object(form_callee(call)))
		       ? STYLE_UNKNOWN
		       : logger_style(in, source);
}

static struct formatter formatter_of(struct inspection *in, struct source *source,
				     const struct form *call, uint32_t position, unsigned room);

struct wrapper_search {
	struct inspection *in;
	struct source *source;
	const char *format, *rest;
	unsigned room;
	enum style style;
};

static bool is_name(const struct form *form, const char *name)
{
	form = form->kind == FORM_SPREAD ? form_value(form) : form;
	return form->kind == FORM_NAME && form->name == name;
}

/* Also with a prefix or an ending that has no placeholder of its own. */
static bool holds_format(const struct form *form, const char *name)
{
	if (!is_operation(form, "+"))
		return is_name(form, name);
	form_each (part, form)
		if (part->kind == FORM_TEXT && strpbrk(part->name, "%{"))
			return false;
	return holds_format(form_left(form), name) || holds_format(form_right(form), name);
}

static bool search_wrapper(const struct form *form, void *context)
{
	struct wrapper_search *search = context;
	if (form->kind == FORM_BINARY && form->name == NAME("%") &&
	    is_name(form_left(form), search->format) && is_name(form_right(form), search->rest))
		search->style = STYLE_PRINTF_LOGGER;
	for (uint32_t i = 1; form->kind == FORM_CALL && i + 1 < form->count && !search->style; i++)
		if (holds_format(form->kids[i], search->format) &&
		    is_name(form->kids[i + 1], search->rest))
			search->style = text_equal(form_last_name(form), "vsprintf")
						? STYLE_PRINTF
						: formatter_of(search->in, search->source, form,
							       i - 1, search->room)
							  .style;
	return !search->style;
}

/* Whether an exception's message is formatted in any way, or kept for later. */
static bool search_formatting(const struct form *form, void *context)
{
	struct wrapper_search *search = context;
	const char *name = form->kind == FORM_CALL ? form_last_name(form) : NULL;
	if ((form->kind == FORM_BINARY && form->name == NAME("%") &&
	     form_left(form)->kind != FORM_TEXT) ||
	    (name && (strstr(name, "printf") || strstr(name, "format"))) ||
	    (form->kind == FORM_ASSIGN && is_name(form_value(form), search->rest) && search->rest &&
	     name_has_word(search->rest, "args arguments params values")))
		search->style = STYLE_PRINTF;
	return !search->style;
}

static struct formatter formatter_of(struct inspection *in, struct source *source,
				     const struct form *call, uint32_t position, unsigned room)
{
	struct signature signature = {0};
	struct formatter found = {.position = position};
	if (!call_signature(source, call, &signature)) {
		struct symbol callee = symbol_of(source, form_callee(call));
		enum symbol_kind kind = callee.kind;
		/* An exception may format its arguments when it is shown. */
		found.style =
			kind == SYMBOL_CLASS && (!is_thrown(source_scopes(source), call) ||
						 class_find(callee, NAME("__str__"), true).kind ==
							 SYMBOL_FUNCTION)
				? STYLE_UNKNOWN
				: library_style(in, source, call);
		/* A library's own exception may format. */
		if (found.style == STYLE_VERBATIM && kind == SYMBOL_LIBRARY &&
		    form_callee(call)->kind == FORM_NAME)
			found.style = STYLE_UNKNOWN;
		return found;
	}
	const struct form *function = signature.function.form;
	found.wrapper = signature.function;
	if (signature.is_wrapped || position + 1 >= signature.count || !room ||
	    function->end - function->start > MAX_WRAPPER_BYTES)
		return found;
	const struct form *next = signature.parameters[position + 1];
	struct wrapper_search search = {in,
					signature.function.source,
					form_target(signature.parameters[position])->name,
					form_target(next)->name,
					room - 1,
					STYLE_UNKNOWN};
	if (next->flags & FORM_REST) {
		form_walk(form_body(function), search_wrapper, &search);
		found.style = search.style == STYLE_VERBATIM ? STYLE_UNKNOWN : search.style;
	} else if (is_thrown(source_scopes(source), call)) {
		form_walk(form_body(function), search_formatting, &search);
		found.style = search.style ? STYLE_UNKNOWN : STYLE_VERBATIM;
	}
	return found;
}

static const char *counted(struct inspection *in, size_t count, const char *noun)
{
	return arena_format(in->arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static struct finding *report(struct inspection *in, const struct form *format, const char *fault,
			      const char *outcome)
{
	struct finding *found =
		bug(in, RULE, format, NULL, "This format %s, so this line %s.", fault, outcome);
	found->severity = text_starts_with(outcome, "raises") || text_starts_with(outcome, "throws")
				  ? SEVERITY_HIGH
				  : SEVERITY_MEDIUM;
	return found;
}

static struct finding *report_count(struct inspection *in, const struct form *format, size_t wanted,
				    size_t given, const char *outcome)
{
	return report(in, format,
		      arena_format(in->arena, "has %s and gets %s",
				   counted(in, wanted, "placeholder"), counted(in, given, "value")),
		      outcome);
}

static void check_names(struct inspection *in, const struct form *format,
			const struct placeholders *wanted, const struct form *values)
{
	vec_each (name, &wanted->names) {
		bool is_given = false;
		form_each_item (entry, values)
			is_given |=
				entry->kind == FORM_SPREAD ||
				(entry->kind == FORM_PAIR && (form_key(entry)->kind != FORM_TEXT ||
							      form_key(entry)->name == *name));
		if (!is_given) {
			report(in, format, arena_format(in->arena, "gets no value for `%s`", *name),
			       "raises a `KeyError`");
			return;
		}
	}
}

static const char *on_extra_value(const struct inspection *in)
{
	return in->runtime->ignores_extra_values ? "loses a value" : in->runtime->on_missing_value;
}

static bool verb_refuses(const struct inspection *in, char verb, enum plain_type type)
{
	/* Elsewhere, any value can be shown as text, and an integer as a fraction. */
	static const char *const strictly[] = {
		[PLAIN_UNKNOWN] = "",   [PLAIN_TEXT] = "dftcw", [PLAIN_INTEGER] = "sftw",
		[PLAIN_BOOL] = "sdfqw", [PLAIN_ERROR] = "dft",  [PLAIN_FUNCTION] = "sdfqvw",
	};
	if (in->does->returns_status_last)
		return strchr(strictly[type], verb);
	return strchr("df", verb) && type == PLAIN_TEXT && !in->runtime->ignores_extra_arguments &&
	       !in->does->gathers_keywords && !in->does->has_dynamic_this;
}

/* The values are the children of `holder` from `first` on. */
static struct finding *check_types(struct inspection *in, const struct form *format,
				   const char *text, const struct form *holder, uint32_t first)
{
	auto_placeholders struct placeholders wanted = {0};
	placeholders_of_printf(&wanted, text, in->runtime);
	if (wanted.is_doubtful || wanted.picks || wanted.count != holder->count - first)
		return NULL;
	for (size_t i = 0; i < MIN_OF(wanted.count, MAX_VERBS); i++) {
		const struct form *value = holder->kids[first + i];
		enum plain_type type = plain_type_of(in, value);
		if (!wanted.verbs[i] || !verb_refuses(in, wanted.verbs[i], type))
			continue;
		struct finding *found =
			bug(in, RULE, format, NULL, "`%s` is %s, which `%%%c` cannot show.",
			    quote(in, value), plain_type_name(type), wanted.verbs[i]);
		found->severity = SEVERITY_MEDIUM;
		return found;
	}
	return NULL;
}

/* `% (name)`: brackets that were meant for a tuple, around what is named as one thing. */
static bool is_lone_in_brackets(struct inspection *in, const struct form *operation)
{
	const struct form *value = form_right(operation);
	return (value->kind == FORM_NAME || value->kind == FORM_FIELD) &&
	       in->source->code[operation->end - 1] == ')' && !in->does->gathers_keywords &&
	       name_has_word(value->name, SINGLE_THINGS) &&
	       !name_has_word(value->name, "and pair tuple args") &&
	       form_value(symbol_of(in->source, value).form ?: form_none())->kind != FORM_LIST;
}

static void check_operator(struct inspection *in, const struct form *operation)
{
	const struct form *format = form_left(operation), *values = form_right(operation);
	const char *text = text_of(in, format);
	auto_placeholders struct placeholders wanted = {0};
	if (text)
		placeholders_of_printf(&wanted, text, in->runtime);
	if (!text || wanted.is_doubtful || wanted.picks)
		return;
	if (values->kind == FORM_MAP) {
		check_names(in, format, &wanted, values);
		return;
	}
	bool is_sequence = values->kind == FORM_LIST &&
			   (values->flags & FORM_TUPLE || in->does->gathers_keywords);
	bool is_single = values->kind == FORM_TEXT || values->kind == FORM_NUMBER ||
			 values->kind == FORM_CONCAT || values->kind == FORM_LIST;
	size_t given = is_sequence ? values->count : 1;
	form_each_item (value, is_sequence ? values : form_none())
		if (value->kind == FORM_SPREAD)
			return;
	/* `"%s %s" % a, b` leaves `b` to whatever is around it. */
	const struct form *parent = scopes_parent(in->scopes, operation);
	bool lacks_brackets = parent->kind == FORM_CALL &&
			      (is_thrown(in->scopes, parent) || takes_log_format(parent)) &&
			      parent->count == wanted.count + 1 &&
			      parent->kids[parent->count - 1]->kind != FORM_PAIR;
	if (!wanted.names.len && given != wanted.count &&
	    (is_sequence || is_single || lacks_brackets || !wanted.count ||
	     is_lone_in_brackets(in, operation)))
		report_count(in, format, wanted.count, given,
			     given < wanted.count ? in->runtime->on_missing_value
						  : on_extra_value(in));
	else if (is_sequence)
		check_types(in, format, text, values, 0);
}

static void check_method(struct inspection *in, const struct form *call, const char *text)
{
	const struct form *format = form_object(form_callee(call));
	auto_placeholders struct placeholders wanted = {0};
	placeholders_of_braces(&wanted, text);
	size_t given = 0;
	bool spreads = false;
	form_each_item (argument, call) {
		spreads |= argument->kind == FORM_SPREAD && !(argument->flags & FORM_KEYWORDS);
		given += argument->kind != FORM_PAIR && argument->kind != FORM_SPREAD;
	}
	if (wanted.is_unbalanced && !source_is_test(in->source))
		report(in, format, "has a brace with no partner", "raises a `ValueError`");
	if (wanted.is_doubtful)
		return;
	if (given != wanted.count && !spreads && !(given > wanted.count && wanted.names.len))
		report_count(in, format, wanted.count, given,
			     given < wanted.count ? "raises an `IndexError`" : "loses a value");
	else
		check_names(in, format, &wanted, call);
}

static bool gets_filled_format(struct inspection *in, const struct form *form, const void *call)
{
	return form->kind == FORM_CALL && form->count > 1 && is_operation(form->kids[1], "%") &&
	       same_code(in, form_callee(form), form_callee(call));
}

/* Prose with a placeholder among its words, which is thrown as it is, or is given to something
 * that the file otherwise gives finished text. */
static bool is_unfilled_message(struct inspection *in, const struct form *format, const char *text)
{
	const struct form *call = parent_of(in, format);
	const char *sign = strchr(text, '%');
	return in->does->percent_formats && call->kids[1] == format && sign && sign > text &&
	       strchr(" \"'(", sign[-1]) && strchr("srd", sign[1]) && !is_word_byte(sign[2]) &&
	       !is_operation(parent_of(in, call), "%") &&
	       !text_has_word(text, "format placeholder template contain include") &&
	       (is_thrown(in->scopes, call) ||
		(is_statement(in, call) && call->count == 2 &&
		 source_size(in->source) <= MAX_SEARCHED_BYTES &&
		 exists(find_form(in, source_form(in->source), gets_filled_format, call)))) &&
	       !source_is_test(in->source);
}

static struct finding *check_printf(struct inspection *in, const struct form *format,
				    const char *text, size_t given, enum style style)
{
	auto_placeholders struct placeholders wanted = {0};
	placeholders_of_printf(&wanted, text, in->runtime);
	bool is_strict = style == STYLE_PRINTF, is_unfilled = !given && !is_strict;
	if (style == STYLE_VERBATIM && !wanted.count && strstr(text, "{}")) {
		auto_placeholders struct placeholders braces = {0};
		placeholders_of_logger(&braces, text);
		wanted.count = braces.count;
		wanted.is_plain = given;
	}
	if (style == STYLE_VERBATIM)
		return wanted.is_plain && !wanted.is_doubtful &&
				       (given == wanted.count ||
					(!given && is_unfilled_message(in, format, text)))
			       ? report(in, format, "is never filled in",
					"shows its placeholders in place of the values")
			       : NULL;
	if (wanted.is_doubtful || wanted.names.len || wanted.count == given ||
	    (!is_strict && !wanted.is_plain && (wanted.count || style != STYLE_PRINTF_LOGGER)) ||
	    (given > wanted.count &&
	     (wanted.picks || style == STYLE_LENIENT || style == STYLE_ANY_LOGGER)))
		return NULL;
	return report_count(in, format, wanted.count, given,
			    is_unfilled || style == STYLE_LENIENT || style == STYLE_ANY_LOGGER
				    ? "shows a placeholder in place of a value"
			    : !is_strict           ? "fails to write its message"
			    : given < wanted.count ? in->runtime->on_missing_value
						   : on_extra_value(in));
}

static struct finding *check_logger(struct inspection *in, const struct form *format,
				    const char *text, size_t given, const struct form *last)
{
	auto_placeholders struct placeholders wanted = {0}, others = {0};
	placeholders_of_logger(&wanted, text);
	placeholders_of_printf(&others, text, in->runtime);
	if (!wanted.count && others.is_plain && given)
		return report(in, format, "has `%` placeholders, and the logger fills only `{}`",
			      "shows them in place of the values");
	/* One more may be the exception. */
	bool is_value = last->kind == FORM_TEXT || last->kind == FORM_NUMBER ||
			text_equal(form_last_name(last), "getMessage");
	if (wanted.is_doubtful || (in->runtime->text_formats_braces && strchr(text, '{')))
		return NULL;
	if (given < wanted.count)
		return report_count(in, format, wanted.count, given,
				    "shows a placeholder in place of a value");
	return given > wanted.count + !is_value
		       ? report_count(in, format, wanted.count, given, "loses a value")
		       : NULL;
}

/* One array may hold all the values, and one call may give several. */
static bool may_hold_several(struct inspection *in, const struct form *value)
{
	if (in->does->returns_status_last)
		return value->kind == FORM_CALL;
	const struct variable *variable =
		value->kind == FORM_NAME ? scopes_variable(in->scopes, value) : NULL;
	const struct form *declaration =
				  variable && variable->sites ? variable->sites->form : form_none(),
			  *type = form_annotation(declaration);
	return in->does->has_overloads &&
	       (value->kind == FORM_LIST || form_mentions(in, value, "Object") ||
		form_mentions(in, value, "toArray") || declaration->flags & FORM_REST ||
		(type->kind == FORM_TYPE && strchr(type->name, '[')));
}

/* A logger that was handed over, or is of the project's own class. */
static bool may_fill_braces(struct inspection *in, const struct form *call)
{
	return form_object(form_callee(call))->kind == FORM_FIELD ||
	       !word_is_only_in(in->source, "loggerClass") ||
	       !word_is_only_in(in->source, "setLoggerClass");
}

/* The format stands where a wrapper takes something else, and a value where it takes the format. */
static void check_position(struct inspection *in, const struct form *call, const char *text)
{
	auto_placeholders struct placeholders wanted = {0};
	placeholders_of_printf(&wanted, text, in->runtime);
	if (!wanted.is_plain || call->count < 3 || wanted.count != call->count - 2 ||
	    text_of(in, call->kids[2]))
		return;
	struct formatter formatter = formatter_of(in, in->source, call, 1, MAX_WRAPPERS);
	if (formatter.style == STYLE_PRINTF && formatter.wrapper.form)
		bug_show(report(in, call->kids[1], "stands one place too early",
				"takes a value for its format"),
			 formatter.wrapper.source, formatter.wrapper.form, "its parameters");
}

static void check_call(struct inspection *in, const struct form *call)
{
	uint32_t position = 0;
	const char *text = NULL;
	/* A stream, a level or a locale may come first. */
	while (position + 1 < call->count && position < 2 &&
	       !(text = text_of(in, call->kids[position + 1])))
		position++;
	if (!text || (position && (call->kids[1]->kind == FORM_CONCAT ||
				   call->kids[1]->kind == FORM_BINARY || !strpbrk(text, "%{"))))
		return;
	const struct form *format = call->kids[position + 1], *last = format;
	size_t given = 0;
	for (uint32_t i = position + 2; i < call->count; i++) {
		const struct form *argument = call->kids[i];
		if (argument->kind == FORM_SPREAD ||
		    (argument->kind == FORM_PAIR && in->does->gathers_keywords))
			return;
		given += argument->kind != FORM_PAIR;
		last = argument->kind == FORM_PAIR ? last : argument;
	}
	if (!strpbrk(text, "%{") &&
	    (!given || !(takes_log_format(call) || text_ends_with(callee_title(in, call), "f") ||
			 text_ends_with(callee_title(in, call), "format"))))
		return;
	if (!position && in->runtime->printf_loggers && form_last_name(call) == NAME("log"))
		return;
	if (given == 1 && strpbrk(text, "%{") && may_hold_several(in, last) &&
	    !plain_type_of(in, last))
		return;
	struct formatter formatter = formatter_of(in, in->source, call, position, MAX_WRAPPERS);
	if (!formatter.style && !given && is_unfilled_message(in, format, text))
		formatter.style = STYLE_VERBATIM;
	if (!formatter.style && !position && in->runtime->printf_verbs)
		check_position(in, call, text);
	if (!formatter.style || (formatter.style == STYLE_PRINTF_LOGGER && strchr(text, '{') &&
				 !strchr(text, '%') && may_fill_braces(in, call)))
		return;
	struct finding *found = formatter.style == STYLE_BRACE_LOGGER
					? check_logger(in, format, text, given, last)
					: check_printf(in, format, text, given, formatter.style);
	if (!found && (formatter.style == STYLE_PRINTF || formatter.style == STYLE_PRINTF_LOGGER))
		found = check_types(in, format, text, call, position + 2);
	if (found)
		bug_show(found, formatter.wrapper.source, formatter.wrapper.form,
			 "this takes the format");
}

/* `Error("%s") % name`, and `log.info("{}").format(name)`. */
static void check_brackets(struct inspection *in, const struct form *call, const struct form *use)
{
	const char *text =
		call->kind == FORM_CALL && call->count == 2 ? text_of(in, call->kids[1]) : NULL;
	if (text && strchr(text, use->kind == FORM_BINARY ? '%' : '{') &&
	    (takes_log_format(call) || parent_of(in, use)->kind == FORM_THROW))
		report(in, call->kids[1], "gets its values outside the call's brackets",
		       use->kind == FORM_BINARY ? in->runtime->on_missing_value
						: in->runtime->on_missing_method);
}

static void visit(struct inspection *in, const struct form *form)
{
	if (form->kind == FORM_BINARY) {
		if (in->does->percent_formats && form->name == NAME("%") &&
		    !failure_is_expected(in, form, NULL)) {
			check_operator(in, form);
			check_brackets(in, form_left(form), form);
		}
		return;
	}
	const struct form *callee = form_callee(form);
	bool formats = in->runtime->text_formats_braces && callee->kind == FORM_FIELD &&
		       callee->name == NAME("format");
	const char *text = formats ? text_of(in, form_object(callee)) : NULL;
	if (formats)
		check_brackets(in, form_object(callee), form);
	if (text && !failure_is_expected(in, form, NULL))
		check_method(in, form, text);
	else if (!text)
		check_call(in, form);
}

const struct check check_broken_format = {.kinds = KIND(FORM_CALL) | KIND(FORM_BINARY),
					  .visit = visit};
