/* The old callers of definitions that were removed, renamed or given other parameters. */
#include "agents/architecture/breakages.h"
#include "agents/architecture/checks.h"
#include "agents/architecture/stale_callers.h"
#include "agents/architecture/templates.h"
#include "agents/code/exports.h"
#include "agents/code/mentions.h"
#include "agents/code/occurrences.h"
#include "agents/job/pattern.h"

/* Names that a language supplies itself once the repository stops doing so. */
static const char built_in[] =
	"abs all any clear close copy equals filter format hash hashCode input len map max min "
	"next open print range round sorted sum toString clone default fmt to_s inspect new zip "
	"getline strdup strndup strlcpy strlcat strnlen strsep memmem memrchr asprintf vasprintf "
	"snprintf vsnprintf reallocarray timegm mkdtemp";

static size_t count_before_line(const struct outline *outline, uint32_t line)
{
	return vec_count_leading(item, outline, item->line < line);
}

/* A definition that appeared where the removed one was. */
static const struct definition *successor_of(const struct breakage *breakage)
{
	const struct definition *before = breakage->before;
	const struct line_span *edit = before ? edit_removing(breakage->old, before->line) : NULL;
	const struct outline *outline = source_outline(breakage->now);
	for (size_t i = edit ? count_before_line(outline, edit->new_start) : outline->len;
	     i < outline->len && outline->items[i].line < edit->new_start + edit->new_count; i++) {
		const struct definition *definition = &outline->items[i];
		if (definition->kind == before->kind &&
		    text_equal(definition->owner, before->owner) &&
		    !outline_find(source_outline(breakage->old), definition->owner,
				  definition->name, NULL))
			return definition;
	}
	return NULL;
}

static bool module_still_binds(struct source *module, const char *name)
{
	vec_each (import, source_imports(module)) {
		struct source *target =
			import->flags & IMPORT_WILDCARD ? import_target(module, import) : NULL;
		if (text_equal(import->local, name) ||
		    (import->flags & IMPORT_WILDCARD && !(import->flags & IMPORT_FOR_TESTS) &&
		     (!target || find_word(source_text(target), source_size(target), name))))
			return true;
	}
	/* A module's __getattr__ that compares names answers only to those that it spells out. */
	const char *hook = file_search(module, "\ndef __getattr__");
	hook = text_starts_with(source_text(module), "def __getattr__") ? source_text(module)
									: hook;
	return (hook && (!strstr(hook, " == ") || file_may_define(module, name, true))) ||
	       file_search(module, "globals()");
}

static bool is_imported(struct source *file, const char *name)
{
	vec_each (import, source_imports(file))
		if (text_equal(import->local, name))
			return true;
	return false;
}

/* In C, what a header defines, and any function that is not static, can replace a static one. */
static bool may_share(struct source *file, const char *name)
{
	const struct definition *definition = outline_find(source_outline(file), NULL, name, NULL);
	return *path_extension(file->path) == 'h' ||
	       (definition && definition->visibility != VISIBILITY_PRIVATE);
}

/* Whether something else may answer to the removed name. */
/* Whether an accessor's file now has a property that others call by the accessor's name. */
static bool became_property(const struct breakage *breakage)
{
	const char *name = breakage->referent.name;
	if (!breakage->now || !source_does(breakage->now)->properties_call_accessors ||
	    !pattern_is_in("\\A[gs]et[A-Z]\\w*\\z", name))
		return false;
	auto_free char *declaration =
		xformat("(?<!private )\\bva[lr] %c%s\\b", name[3] - 'A' + 'a', name + 4);
	return pattern_is_in(declaration, source_text(breakage->now));
}

static bool may_remain(const struct breakage *breakage, const sources *mentioners)
{
	const struct referent *referent = &breakage->referent;
	enum family family = source_language(breakage->old)->family;
	const struct conventions *conventions = source_conventions(breakage->old);
	const struct semantics *does = source_does(breakage->old);
	const struct definition *before = breakage->before;
	if (does->has_default_exports && !referent->owner &&
	    exports_find(source_exports(breakage->old), referent->name))
		return false;
	/* Dropping an import or a polyfill leaves what the platform has under that name. */
	if (does->has_default_exports && !referent->owner &&
	    (is_imported(breakage->old, referent->name) ||
	     words_contain(conventions->platform_names, referent->name)))
		return true;
	if (referent->owner) {
		const struct definition *owner =
			outline_find(source_outline(breakage->now), NULL, referent->owner, NULL);
		bool dynamic = breakage->now && (file_search(breakage->now, "__getattr__") ||
						 file_search(breakage->now, "method_missing") ||
						 file_search(breakage->now, "__call"));
		bool inherited = before->inherits ||
				 (owner && (owner->inherits || owner->decorated)) ||
				 does->implements_implicitly;
		if (dynamic || (conventions->annotations_are_modifiers && before->decorated) ||
		    (inherited && !before->is_static && !successor_of(breakage)))
			return true;
	} else if (breakage->now && !is_scoped_beyond_file(breakage->old) &&
		   module_still_binds(breakage->now, referent->name)) {
		return true;
	}
	vec_each (file, mentioners) {
		bool in_reach =
			(breakage->now && *file == breakage->now) ||
			(referent->owner
				 ? before->inherits || conventions->reopens_classes ||
					   does->writes_methods_apart
				 : is_scoped_beyond_file(breakage->old) && !referent->file_local);
		if (conventions->sharing == SHARED_IN_FOLDER)
			in_reach = text_equal(source_folder(*file), source_folder(breakage->old));
		else if (!in_reach && referent->file_local && conventions->has_preprocessor)
			in_reach = may_share(*file, referent->name);
		if (in_reach && source_is(*file, family) &&
		    file_may_define(*file, referent->name, referent->owner))
			return true;
	}
	return false;
}

/* Plain JavaScript has no required parameters, but a body that never tests one does need it. */
static bool is_tested(const struct breakage *breakage, const char *name)
{
	const struct tokens *tokens = source_tokens(breakage->now);
	int uses = 0;
	for (const struct token *token = tokens_at(tokens, breakage->after->start);
	     token < tokens->end && token->text < breakage->after->end; token++) {
		if (token_is(token, "arguments"))
			return true;
		uses += token->interpolates && find_word(token->text, token->len, name);
		if (!token_is(token, name) || token_is_member(token))
			continue;
		if (token_is_any(token + 1, "|| && ?? ? ?. === !== == != =") ||
		    token_is_any(token - 1, "! typeof ... && ||") ||
		    (token_is(token - 2, "if") && token_is(token + 1, ")")))
			return true;
		uses += !token_is_any(token - 1, "( , :") || !token_is_any(token + 1, ") , }");
	}
	return !uses;
}

static const char *omitted_parameter(const struct breakage *breakage,
				     const struct reference *caller)
{
	const struct language *language = source_language(breakage->now);
	struct arguments arguments =
		caller->token ? call_arguments(language, caller->token) : (struct arguments){0};
	if (!arguments.known || breakage->after->required <= breakage->before->required)
		return NULL;
	uint32_t position = 0, omitted = 0;
	const char *first = NULL;
	vec_each (parameter, &breakage->after->parameters) {
		bool given = (!parameter->keyword_only && position++ < arguments.positional) ||
			     call_names_argument(&arguments, parameter->name);
		if (!parameter->required || given ||
		    (language->arguments_are_optional && is_tested(breakage, parameter->name)))
			continue;
		first = first ? first : parameter->name;
		omitted++;
	}
	/* A call that the old form would not have taken either is to something else. */
	return omitted <= breakage->after->required - breakage->before->required ? first : NULL;
}

/* Why the call no longer fits, as the end of a sentence; or NULL. */
static const char *misfit(const struct breakage *breakage, const struct reference *caller)
{
	struct arena *arena = &breakage->old->view->index->arena;
	const char *omitted = omitted_parameter(breakage, caller);
	if (omitted)
		return *omitted ? arena_format(arena, "now requires `%s`", omitted)
				: "now requires more arguments";
	struct arguments arguments =
		caller->token ? call_arguments(source_language(breakage->now), caller->token)
			      : (struct arguments){0};
	const struct parameter *skipped = breakage_lost_position(breakage);
	if (skipped && arguments.known &&
	    !source_conventions(breakage->old)->refuses_extra_arguments &&
	    arguments.positional > definition_capacity(breakage->after) &&
	    arguments.positional <= definition_capacity(breakage->before))
		return arena_format(arena, "no longer takes `%s`", skipped->name);
	/* What a changed file's calls pass is for the correctness agent to judge. */
	if (!arguments.known || source_change(caller->file))
		return NULL;
	for (const struct parameter *lost = NULL; (lost = breakage_lost_keyword(breakage, lost));)
		if (call_names_argument(&arguments, lost->name))
			return arena_format(arena, "no longer takes `%s`", lost->name);
	bool overflows = source_conventions(breakage->old)->refuses_extra_arguments &&
			 arguments.positional > definition_capacity(breakage->after) &&
			 arguments.positional <= definition_capacity(breakage->before);
	return overflows ? "now takes fewer arguments" : NULL;
}

/* Twig, Thymeleaf and JSP call `getFullName` for `fullName`. NULL for another name. */
static const char *property_of(const struct breakage *breakage)
{
	const char *name = breakage->referent.name;
	if (breakage->after || !breakage->referent.owner ||
	    !pattern_is_in("\\Aget[A-Z][a-z]+[A-Z]", name))
		return NULL;
	return arena_format(&breakage->old->view->index->arena, "%c%s", name[3] - 'A' + 'a',
			    name + 4);
}

/* A template's receiver has no known type, so the name must be one that nothing else answers to. */
static void find_in_templates(const struct breakage *breakage, const sources *mentioners,
			      const char *name, references *out)
{
	bool is_distinctive =
		strpbrk(name + 1, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ") || successor_of(breakage);
	if (!breakage->referent.owner || !is_distinctive || words_contain(built_in, name))
		return;
	vec_each (file, mentioners)
		if (source_language(*file) && !source_is_template(*file) &&
		    (*file != breakage->now || name == breakage->referent.name) &&
		    file_may_define(*file, name, true))
			return;
	bool is_helper = text_ends_with(breakage->referent.owner, "Helper");
	vec_each (file, mentioners) {
		uint32_t line =
			source_is_template(*file) && !source_language(*file)
				? template_line_using(*file, name,
						      is_helper ? USE_AS_VARIABLE : USE_AS_MEMBER)
				: 0;
		if (line)
			vec_push(out, (struct reference){*file, NULL, line});
	}
}

static const char *search_word(const struct breakage *breakage)
{
	const struct referent *referent = &breakage->referent;
	if (referent->owner && text_equal(referent->name, "new"))
		return referent->owner;
	return text_equal(referent->name, "default") ? source_import_word(referent->home)
						     : referent->name;
}

/* C++ gives default arguments in the declaration, which the definition does not repeat. */
static bool is_declared_with_defaults(const char *name, const sources *mentioners)
{
	vec_each (file, mentioners) {
		if (!source_conventions(*file)->has_preprocessor)
			continue;
		int depth = 0;
		tokens_each (token, source_tokens(*file)) {
			if (token_is(token, "(") && (depth || token_is(token - 1, name)))
				depth++;
			else if (depth && token_is(token, ")"))
				depth--;
			else if (depth == 1 && token_is(token, "="))
				return true;
		}
	}
	return false;
}

static void check(struct index *index, const struct breakage *breakage,
		  const struct mentions *mentions, breakages *confirmed)
{
	const sources *mentioners = mentions_of(mentions, search_word(breakage));
	const struct referent *referent = &breakage->referent;
	if (!breakage->after && may_remain(breakage, mentioners))
		return;
	vec_push(confirmed, *breakage);
	if (breakage->after && source_conventions(breakage->old)->has_preprocessor &&
	    is_declared_with_defaults(referent->name, mentioners))
		return;
	auto_vec references all = {0}, stale = {0};
	bool is_property = !breakage->after && became_property(breakage);
	vec_each (file, mentioners)
		if (source_is(*file, source_language(breakage->old)->family) &&
		    !(source_path_traits(*file) & TRAITS_FOREIGN) &&
		    (!is_property || source_does(*file)->properties_call_accessors))
			references_find(referent, *file, &all);
	const char *reason = NULL;
	vec_each (reference, &all) {
		const char *fault = breakage->after ? misfit(breakage, reference) : NULL;
		bool may_be_built_in = words_contain(built_in, referent->name) &&
				       reference->token &&
				       (referent->owner || !token_is_member(reference->token));
		reason = fault ? fault : reason;
		if (breakage->after ? fault != NULL : !may_be_built_in)
			vec_push(&stale, *reference);
	}
	size_t in_code = stale.len;
	if (!breakage->after)
		find_in_templates(breakage, mentioners, referent->name, &stale);
	const char *property = property_of(breakage);
	if (property && successor_of(breakage))
		find_in_templates(breakage, mentions_of(mentions, property), property, &stale);
	if (!stale.len)
		return;

	const struct definition *successor = breakage->after ? NULL : successor_of(breakage);
	const char *title = referent->owner ? arena_format(&index->arena, "%s.%s", referent->owner,
							   referent->name)
					    : referent->name;
	const char *what = arena_format(&index->arena, "`%s` was removed from `%s`", title,
					breakage->old->path);
	if (breakage->after)
		what = arena_format(&index->arena, "`%s` %s", title, reason);
	else if (successor)
		what = arena_format(&index->arena, "`%s` was renamed to `%s`", title,
				    successor->name);
	bool lenient = !in_code ||
		       (breakage->after && source_language(breakage->now)->arguments_are_optional);
	report_stale_callers(index, source_size(referent->home) ? breakage->now : NULL,
			     breakage_line(breakage), title, what, &stale,
			     lenient ? SEVERITY_MEDIUM : SEVERITY_HIGH);
}

void check_changed_definitions(struct index *index)
{
	auto_vec breakages found = {0}, confirmed = {0};
	breakages_find(index, &found);
	auto_mentions struct mentions mentions = {0};
	vec_each (breakage, &found) {
		mentions_want(&mentions, search_word(breakage));
		if (property_of(breakage))
			mentions_want(&mentions, property_of(breakage));
	}
	mentions_scan(&mentions, index);
	vec_each (breakage, &found)
		check(index, breakage, &mentions, &confirmed);
	check_library_interface(index, &confirmed);
}
