/* Text with a placeholder for a variable, in a kind of string that fills in nothing. */
#include <ctype.h>

#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/code/scope_tables.h"
#include "agents/correctness/shapes.h"
#include "agents/correctness/uses.h"

#define RULE "correctness/missing-interpolation"

struct placeholder {
	const char *name;
	const struct variable *variable; /* NULL for the receiver */
	bool has_unread;                 /* nothing else reads this variable, or a later one's */
	bool is_path;                    /* a member of it follows */
};

static bool is_never_read(struct inspection *in, const struct variable *variable)
{
	auto_vec form_list reads = {0};
	return variable && variable->region->kind != REGION_FILE &&
	       variable->region->kind != REGION_CLASS &&
	       variable->sites->form->kind != FORM_PARAMETER &&
	       !form_mentions(in, variable->region->form, "locals") &&
	       variable_reads(in, variable, &reads) && !reads.len;
}

static bool is_message(struct inspection *in, const struct form *string)
{
	const struct form *call = scopes_parent(in->scopes, string),
			  *last = call->count ? call->kids[call->count - 1] : call;
	if (call->kind == FORM_THROW)
		return true;
	if (call->kind != FORM_CALL || form_callee(call) == string)
		return false;
	/* Values that follow may be for it. */
	if (last != string &&
	    (last->kind != FORM_PAIR ||
	     !words_contain("exc_info expected file",
			    form_key(last)->name ? form_key(last)->name : "")) &&
	    !in->runtime->interpolating_quote)
		return false;
	const char *name = form_last_name(call);
	return only_logs(call) || is_thrown(in->scopes, call) ||
	       (name &&
		name_has_word(name,
			      "print puts echo log warn warning error exit abort fail die raise"));
}

/* False unless there are placeholders, and each starts with a variable that is known there. */
static bool read_placeholders(struct inspection *in, const struct form *text, const char *opener,
			      struct placeholder *first)
{
	bool keeps_sigil = text_ends_with(opener, "$");
	for (const char *at = text->name; (at = strstr(at, opener));) {
		at += strlen(opener);
		at += text_starts_with(at, "len(") || text_starts_with(at, "str(") ? strlen("len(")
										   : 0;
		const char *name = at - keeps_sigil;
		at += *at == '@';
		while (is_word_byte(*at))
			at++;
		struct placeholder one = {name_of_bytes(name, (size_t)(at - name)), NULL, false,
					  *at == '.' || *at == '-' || *at == '['};
		one.variable = scopes_lookup(in->scopes, scopes_around(in->scopes, text), one.name,
					     text->start);
		bool is_receiver =
			*name == '@' || (one.is_path && words_contain("this $this", one.name));
		/* Where the sign is the language's own, a call or a member shows that code follows.
		 */
		bool is_code = in->runtime->interpolating_quote && (one.is_path || *at == '(');
		is_receiver |=
			!one.variable && *one.name &&
			(in->does->calls_without_parentheses
				 ? is_message(in, text)
				 : is_code && words_contain(in->scopes->rules->builtins, one.name));
		if (!*at ||
		    (!strchr("}.[()!:-", *at) && !text_starts_with(at, " or ") &&
		     !text_starts_with(at, " !")) ||
		    !strchr(at, '}') || (!is_receiver && (!one.variable || !one.variable->sites)) ||
		    (one.variable && one.variable->region->kind == REGION_FILE &&
		     !isupper((unsigned char)*name) && !is_code &&
		     function_around(in, text)->kind != FORM_NONE))
			return false;
		*first = first->name ? *first : one;
		first->has_unread = first->has_unread || is_never_read(in, one.variable);
	}
	return first->name;
}

/* The whole string of which this text is a part. */
static const struct form *whole_string(struct inspection *in, const struct form *form,
				       bool *has_filled_part)
{
	for (const struct form *parent;
	     (parent = scopes_parent(in->scopes, form))->kind == FORM_CONCAT ||
	     (parent->kind == FORM_BINARY && parent->name == NAME("+"));
	     form = parent) {
		/* Its own interpolated string has chosen to leave it. */
		if (parent->start == form->start && parent->end == form->end)
			return NULL;
		form_each (part, parent)
			*has_filled_part |=
				(part->flags & FORM_INTERPOLATED) && part->kind == FORM_CONCAT;
	}
	return form;
}

/* It goes straight into `format`, `replace` or the like, or is compared with. */
static bool is_template(struct inspection *in, const struct form *string)
{
	const struct form *parent = scopes_parent(in->scopes, string);
	const char *name = parent->kind == FORM_CALL ? form_last_name(parent) : NULL;
	return parent->kind == FORM_FIELD || parent->kind == FORM_BINARY ||
	       (name && in->runtime->template_loggers &&
		call_fits(in->runtime->template_loggers, parent)) ||
	       parent->kind == FORM_BLOCK || form_key(parent) == string ||
	       (name &&
		(*name == '_' ||
		 name_has_word(
			 name,
			 "replace sub gsub template format eval includes index split gettext t")));
}

/* Prose that tells how to write a template. */
static bool speaks_of_itself(const struct form *text)
{
	return text_has_word(text->name, "placeholder placeholders interpolate interpolation") ||
	       strstr(text->name, "in the template");
}

static bool replaces(struct inspection *in, const struct form *form, const void *name)
{
	return call_fits("*.replace* *.gsub *.sub *.split str_replace", form) && form->count > 1 &&
	       (form->kids[1]->kind == FORM_TEXT || form->kids[1]->kind == FORM_REGEX) &&
	       strchr(form->kids[1]->name, '{') && form_mentions(in, form->kids[1], name);
}

static bool is_followed_by_map(struct inspection *in, const struct form *text)
{
	const struct form *call = scopes_parent(in->scopes, text);
	return call->kind == FORM_CALL && call->kids[call->count - 1]->kind == FORM_MAP;
}

/* It stays in its function, or is passed on with nothing to fill it from. */
static bool is_filled_here_or_never(struct inspection *in, const struct form *text)
{
	const struct form *user = parent_of(in, text);
	return user->kind == FORM_CALL ? user->count == 2 : form_target(user)->kind == FORM_NAME;
}

/* Words and a function's own variable, in a file that fills no template and writes others with the
 * prefix. */
static bool is_prose(struct inspection *in, const struct form *text,
		     const struct placeholder *first)
{
	const char *code = in->source->code;
	return first->variable && first->variable->region->kind == REGION_FUNCTION &&
	       text->line == text->end_line &&
	       (strchr(text->name, ' ') || text_starts_with(text->name, "http")) &&
	       !is_followed_by_map(in, text) && !strstr(text->name, "{{") &&
	       !(is_filled_here_or_never(in, text)
			 ? form_mentions(in, function_around(in, text), "format")
			 : strstr(code, ".format") != NULL) &&
	       !text_has_word(code, "loguru structlog format_html format_lazy") &&
	       (strstr(code, "f\"") || strstr(code, "f'"));
}

static void suggest(struct inspection *in, struct finding *found, const struct form *text)
{
	const struct runtime *runtime = in->runtime;
	const char *code = in->source->code + text->start, *quote = runtime->interpolating_quote;
	int inner = (int)(text->end - text->start) - 2;
	if (runtime->interpolating_prefix)
		bug_suggest(in, found, text->start, text->start, runtime->interpolating_prefix);
	else if (!memchr(code + 1, *quote, (size_t)inner) && !memchr(code + 1, '\\', (size_t)inner))
		bug_suggest(in, found, text->start, text->end,
			    arena_format(in->arena, "%s%.*s%s", quote, inner, code + 1, quote));
}

static void visit(struct inspection *in, const struct form *text)
{
	const struct runtime *runtime = in->runtime;
	char opening = in->source->code[text->start];
	struct placeholder first = {0};
	bool has_filled_part = false;
	if (!runtime->placeholder || text->flags & FORM_INTERPOLATED ||
	    (opening != '"' && opening != '\'') ||
	    (runtime->interpolating_quote && opening == *runtime->interpolating_quote) ||
	    text->end - text->start < 2 ||
	    !read_placeholders(in, text, runtime->placeholder, &first))
		return;
	const struct form *string = whole_string(in, text, &has_filled_part);
	if (!string || is_template(in, string) || speaks_of_itself(text) ||
	    exists(find_form(in, function_around(in, text), replaces, first.name)))
		return;
	/* Bare braces are common in templates; a language's own sign for code is not. */
	bool is_telling =
		first.is_path ? !first.variable || first.variable->sites->form->flags & FORM_SELF
			      : false;
	if (!is_message(in, string) && !first.has_unread &&
	    (!(has_filled_part || is_telling || runtime->interpolating_quote ||
	       is_prose(in, text, &first)) ||
	     source_is_test(in->source)))
		return;
	struct finding *found =
		bug(in, RULE, text, NULL,
		    "This string is not interpolated, so it holds `%s` itself and not its value.",
		    first.name);
	bug_show(found, in->source, first.variable ? first.variable->sites->form : NULL,
		 "`%s` is set here", first.name);
	suggest(in, found, text);
}

const struct check check_missing_interpolation = {.kinds = KIND(FORM_TEXT), .visit = visit};
