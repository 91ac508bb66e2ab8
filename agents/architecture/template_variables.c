/* Variables that a view no longer gives to a template which still uses them. */
#include "agents/architecture/checks.h"
#include "agents/architecture/stale_callers.h"
#include "agents/architecture/templates.h"
#include "agents/code/templates.h"
#include "agents/job/pattern.h"

#define MAX_COMPACTED 32L

/* A piece of code that renders a template: its function or class, or else the call. */
struct rendering {
	struct source *template;
	const struct token *first, *end;
	uint32_t line;
};

static const struct token *enclosing_call(const struct token *token)
{
	const struct token *open = token - 1;
	for (int i = 0; i < TOKEN_MARGIN - 2 && !token_is(open, "("); i++)
		open--;
	return token_is(open, "(") ? open : NULL;
}

static void add_rendering(struct map *out, struct source *file, struct source *template,
			  const struct definition *function, const struct token *open,
			  uint32_t line)
{
	struct index *index = file->view->index;
	const struct tokens *tokens = source_tokens(file);
	const struct token *end = function ? tokens_at(tokens, function->end) : token_closer(open);
	if (!function && end->kind == TOKEN_END)
		return;
	struct rendering *rendering = arena_alloc(&index->arena, sizeof(*rendering));
	*rendering = (struct rendering){
		template, function ? tokens_at(tokens, function->name_at) : open, end, line};
	auto_free char *key =
		xformat("%s %s", function ? definition_title(index, function) : "", template->path);
	if (!map_get(out, key))
		map_put(out, key, rendering);
}

/* An action of `orders_controller.rb` renders `orders/ACTION` without saying so. */
static void find_by_convention(struct source *file, struct source *head, struct map *out)
{
	vec_each (action, source_outline(file)) {
		struct source *template = template_of_action(head, action->name);
		if (template && action->kind == DEFINITION_FUNCTION)
			add_rendering(out, file, template, action, NULL, action->line);
	}
}

static const struct definition *class_at(struct source *file, const char *place)
{
	const struct definition *innermost = NULL;
	vec_each (each, source_outline(file))
		if (each->kind == DEFINITION_TYPE && each->start <= place && place < each->end)
			innermost = each;
	return innermost;
}

static void find_renderings(struct source *file, struct map *out)
{
	struct source *head = file->view->tree == TREE_HEAD ? file : source_counterpart(file);
	find_by_convention(file, head, out);
	tokens_each (token, source_tokens(file)) {
		const char *content = NULL;
		size_t len = token->kind == TOKEN_STRING ? token_unquote(token, &content) : 0;
		const struct token *open = len ? enclosing_call(token) : NULL;
		bool renders =
			open &&
			token_is_any(open - 1,
				     "render Render render_template render_to_string "
				     "TemplateResponse view ModelAndView HTML ExecuteTemplate");
		/* A class-based view names its template, and its methods fill the context. */
		bool is_of_class =
			len && token_is(token - 1, "=") && token_is(token - 2, "template_name");
		if (!renders && !is_of_class && !(len && token_is(token - 1, "return")))
			continue;
		auto_free char *name = xmemdup(content, len);
		struct source *template = template_by_name(head, name);
		const struct definition *function =
			template ? outline_function_at(source_outline(file), token->text) : NULL;
		if (template && is_of_class && !function)
			function = class_at(file, token->text);
		if (template && (renders || (function && source_is_template(template))))
			add_rendering(out, file, template, function, open, token->line);
	}
}

/* Alone, or as in `@posts, @more = page`. */
static bool is_assigned(const struct token *name)
{
	for (long i = 0; i < MAX_COMPACTED && token_is(name + 1, ",") && !name[2].starts_line;
	     i++) {
		name += 2 + token_is(name + 2, "@");
		if (name->kind != TOKEN_NAME)
			return false;
	}
	return token_is(name + 1, "=");
}

/* The name that a token gives to a template, if it is a key, a keyword or an instance variable. */
static const char *given_name(struct index *index, const struct token *token)
{
	const char *content = NULL;
	if (token->kind == TOKEN_STRING) {
		size_t len = token_unquote(token, &content);
		const struct token *first = token;
		while (token - first < 2 * MAX_COMPACTED && token_is(first - 1, ",") &&
		       first[-2].kind == TOKEN_STRING)
			first -= 2;
		bool is_key =
			token_is(first - 2, "compact") || token_is_any(token + 1, ": =>") ||
			(token_is(token + 1, "]") && token_is(token + 2, "=")) ||
			token_is_any(token - 2,
				     "addAttribute addObject Set with assign context_object_name");
		return is_key && len ? arena_copy(&index->arena, content, len) : NULL;
	}
	if (token->kind != TOKEN_NAME)
		return NULL;
	if ((*token->text == '@' || token_is(token - 1, "@")) && is_assigned(token))
		return arena_format(&index->arena, "%s%.*s", *token->text == '@' ? "" : "@",
				    (int)token->len, token->text);
	/* `{ render :json }` is a call with a symbol. */
	if (token_is(token + 1, ":") && token[1].text != token->text + token->len &&
	    token[2].text == token[1].text + 1)
		return NULL;
	bool is_key = token_is_any(token - 1, "( , {") &&
		      (token_is_any(token + 1, "= :") ||
		       (token_is_any(token + 1, ", }") &&
			(token_is(token - 1, "{") || token_is(token + 1, "}"))));
	return is_key ? token_copy(index, token) : NULL;
}

/* A call, such as `self.context_for(`, that does not spell out what it returns. */
static bool is_opaque_call(const struct token *token)
{
	const struct token *first = token;
	while (token_is_word(token) && token_is_any(token + 1, ". -> ::"))
		token += 2;
	return token_is_word(token) && token_is(token + 1, "(") &&
	       !token_is_any(first, "dict array compact Map make");
}

/* The values come from a call that the change adds, directly or through a variable. */
static bool takes_from_new_call(struct source *file, const struct rendering *rendering)
{
	auto_map struct map results = {0};
	for (const struct token *token = rendering->first; token < rendering->end; token++) {
		bool is_new = change_adds(source_change(file), token->line, token->line);
		if (is_new && token_is_any(token + 1, "= :=") && is_opaque_call(token + 2))
			map_insert(&results, token->text, token->len);
		if (token->kind == TOKEN_STRING && token->line == rendering->line &&
		    token_is(token + 1, ",") &&
		    (is_opaque_call(token + 2)
			     ? change_adds(source_change(file), token[2].line, token[2].line)
			     : token_is_any(token + 3, ", )") &&
				       map_find(&results, token[2].text, token[2].len)))
			return true;
	}
	return false;
}

/* Whether it may pass names that it does not spell out. */
static bool passes_more(struct source *file, const struct rendering *rendering)
{
	for (const struct token *token = rendering->first; token < rendering->end; token++)
		if ((token_is_any(token, "... locals update merge array_merge addAllAttributes") ||
		     (token_is(token, "*") && token_is_any(token - 1, ", { *")) ||
		     token_is(token, "**")) &&
		    change_adds(source_change(file), token->line, token->line))
			return true;
	return takes_from_new_call(file, rendering);
}

/* The diff may show the helper's lines as unchanged, and those around them as new. */
static bool is_given_by_helper(struct source *file, const struct rendering *rendering,
			       const char *name)
{
	struct index *index = file->view->index;
	auto_map struct map named = {0};
	for (const struct token *token = rendering->first + 1; token < rendering->end; token++)
		map_insert(&named, token->text, token->len);
	vec_each (helper, source_outline(file)) {
		if (helper->kind != DEFINITION_FUNCTION ||
		    !map_find(&named, helper->name, strlen(helper->name)))
			continue;
		for (const struct token *token = tokens_at(source_tokens(file), helper->name_at);
		     token->kind != TOKEN_END && token->text < helper->end; token++)
			if (text_equal(given_name(index, token), name))
				return true;
	}
	return false;
}

/* It may have moved to a filter, a helper or a context processor that the change adds. */
static bool is_given_by_change(struct index *index, const sources *changed, const char *name)
{
	vec_each (file, changed) {
		if (!source_is_production(*file) ||
		    !find_word(source_text(*file), source_size(*file), name))
			continue;
		tokens_each (token, source_tokens(*file))
			if (memmem(token->text, token->len, name + (*name == '@'),
				   strlen(name + (*name == '@'))) &&
			    change_adds(source_change(*file), token->line, token->line) &&
			    text_equal(given_name(index, token), name))
				return true;
	}
	return false;
}

/* In the template, or in one that it includes without saying anything of the name itself. */
static void find_users(struct source *template, const char *name, references *out)
{
	uint32_t line = template_line_using(template, name, USE_AS_INPUT);
	if (line)
		vec_push(out, (struct reference){template, NULL, line});
	if (template_line_using(template, name, USE_AS_VARIABLE))
		return;
	auto_vec match_list includes = {0};
	pattern_match_all(&includes, &template->view->index->arena,
			  "\\binclude[ (]+[\"']([\\w./-]+)[\"']", source_text(template),
			  strlen(source_text(template)));
	vec_each (include, &includes) {
		struct source *part = template_by_name(template, include->groups[1]);
		line = part ? template_line_using(part, name, USE_AS_INPUT) : 0;
		if (line)
			vec_push(out, (struct reference){part, NULL, line});
	}
}

static void compare(struct source *file, const struct rendering *before,
		    const struct rendering *after, const sources *changed)
{
	struct index *index = file->view->index;
	auto_map struct map given = {0};
	for (const struct token *token = after->first; token < after->end; token++) {
		const char *name = given_name(index, token);
		if (name)
			map_put(&given, name, file);
	}
	for (const struct token *token = before->first; token < before->end; token++) {
		const char *name = given_name(index, token);
		if (!name || map_get(&given, name))
			continue;
		map_put(&given, name, file);
		auto_vec references users = {0};
		find_users(after->template, name, &users);
		if (!users.len || passes_more(file, after) ||
		    is_given_by_helper(file, after, name) ||
		    is_given_by_change(index, changed, name))
			continue;
		auto_free char *what = xformat("`%s` is no longer passed to the template", name);
		report_stale_callers(index, file, after->line, name, what, &users, SEVERITY_MEDIUM);
	}
}

void check_template_variables(struct index *index, const sources *changed)
{
	vec_each (file, changed) {
		struct source *old = source_counterpart(*file);
		auto_map struct map before = {0}, after = {0};
		if (old && source_is_production(*file))
			find_renderings(*file, &after);
		if (after.entries.len)
			find_renderings(old, &before);
		map_each (entry, &after)
			if (map_get(&before, entry->key))
				compare(*file, map_get(&before, entry->key), entry->value, changed);
	}
}
