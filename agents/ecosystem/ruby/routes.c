/* The names that Rails gives to routes, which it joins from the blocks around each. */
#include "agents/ecosystem/ruby/routes.h"

#include "agents/lang/source.h"

#define MAX_DEPTH 16
#define MAX_NAME_BYTES 200

enum level {
	LEVEL_PLAIN,
	LEVEL_RESOURCES,
	LEVEL_MEMBER,
	LEVEL_COLLECTION,
	LEVEL_NEW
};

struct scope {
	enum level level;
	const char *prefix;         /* from namespaces and the resources further out */
	const char *shallow_prefix; /* from namespaces alone */
	const char *one, *many;     /* the nearest resource's */
	bool is_shallow;
	bool is_unknown; /* its routes get names that cannot be told from here */
};

/* A call and its arguments, up to its block. */
struct statement {
	const struct token *first, *end;
};

struct reader {
	struct arena *arena;
	named_routes *out;
	struct statement at;
	uint32_t outer_line;
};

static const char *join(struct reader *r, const char *left, const char *right)
{
	return *left && *right ? arena_format(r->arena, "%.*s_%.*s", MAX_NAME_BYTES, left,
					      MAX_NAME_BYTES, right)
			       : (*left ? left : right);
}

static void add(struct reader *r, const char *name)
{
	if (!name || *name)
		vec_push(r->out, (struct named_route){name, r->at.first->line, r->at.end[-1].line,
						      r->outer_line});
}

/* A symbol's or a string's text as part of a name; "" if it is no such text, as with `:id`. */
static const char *word_at(struct reader *r, const struct token *token)
{
	if (token_is(token, ":") && token_is_word(token + 1))
		return arena_copy(r->arena, token[1].text, token[1].len);
	const char *text = "";
	size_t len = token->kind == TOKEN_STRING ? token_unquote(token, &text) : 0;
	char *word = arena_copy(r->arena, text, len);
	word += *word == '/';
	char *format = strstr(word, "(.:format)");
	if (format)
		*format = '\0';
	for (char *at = word; *at; at++) {
		if (*at == '/' || *at == '-')
			*at = at[1] ? '_' : '\0';
		else if (!is_word_byte(*at))
			return "";
	}
	return word;
}

/* The first token of an option's value, or NULL. */
static const struct token *option(const struct reader *r, const char *key)
{
	for (const struct token *token = r->at.first + 1; token + 2 < r->at.end; token++)
		if (token_is(token, key) && (token_is(token - 1, ":") ? token_is(token + 1, "=>")
								      : token_is(token + 1, ":")))
			return token + 2;
	return NULL;
}

static const char *name_option(struct reader *r, const char *otherwise)
{
	const struct token *value = option(r, "as");
	return value ? word_at(r, value) : otherwise;
}

static bool is_literal(const struct token *value)
{
	return token_is_any(value, ": [ % nil") ||
	       (value->kind == TOKEN_STRING && !token_holds(value, "#{"));
}

/* Whether `:a`, `[:a, :b]` or `%i[a b]` holds the word. */
static bool lists(const struct reader *r, const struct token *value, const char *word)
{
	const struct token *last = value + token_is(value, ":");
	if (token_is_any(value, "[ %")) {
		while (last + 1 < r->at.end && token_nesting(last) >= 0)
			last++;
	}
	return find_word(value->text, (size_t)(last->text + last->len - value->text), word);
}

static bool has_action(const struct reader *r, const char *actions)
{
	const struct token *only = option(r, "only"), *except = option(r, "except");
	const char *word = NULL;
	for (size_t len; (len = words_next(&actions, &word));) {
		const char *action = arena_copy(r->arena, word, len);
		if ((!only || lists(r, only, action)) && !(except && lists(r, except, action)))
			return true;
	}
	return false;
}

static const char *singular(struct reader *r, const char *name)
{
	static const char *const endings[][2] = {{"people", "person"},
						 {"children", "child"},
						 {"media", "medium"},
						 {"news", "news"},
						 {"series", "series"},
						 {"movies", "movie"},
						 {"ies", "y"},
						 {"sses", "ss"},
						 {"statuses", "status"},
						 {"aliases", "alias"},
						 {"xes", "x"},
						 {"caches", "cache"},
						 {"ches", "ch"},
						 {"shes", "sh"},
						 {"status", "status"},
						 {"ss", "ss"},
						 {"s", ""}};
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (text_ends_with(name, endings[i][0]))
			return arena_format(r->arena, "%.*s%s",
					    (int)(strlen(name) - strlen(endings[i][0])), name,
					    endings[i][1]);
	return name;
}

/* What is declared in a resource's block lies under one of its members. */
static struct scope nested(struct reader *r, struct scope scope)
{
	scope.prefix =
		join(r, scope.prefix, scope.level == LEVEL_COLLECTION ? scope.many : scope.one);
	scope.level = LEVEL_PLAIN;
	scope.one = scope.many = "";
	return scope;
}

static void add_action(struct reader *r, const struct scope *scope, const char *action)
{
	const char *member = join(r, scope->prefix, scope->one);
	if (scope->level == LEVEL_COLLECTION)
		add(r, join(r, action, join(r, scope->prefix, scope->many)));
	else if (scope->level == LEVEL_NEW)
		add(r, join(r, action, join(r, "new", member)));
	else if (scope->level == LEVEL_MEMBER)
		add(r, join(r, action, member));
	else
		add(r, join(r, member, action));
}

static struct scope add_resource(struct reader *r, const struct scope *outer, const char *given)
{
	struct scope scope = nested(r, *outer);
	bool is_plural = token_is(r->at.first, "resources");
	const char *name = name_option(r, given);
	scope.is_shallow |= option(r, "shallow") && token_is(option(r, "shallow"), "true");
	scope.one = is_plural ? singular(r, name) : name;
	scope.many = is_plural && text_equal(scope.one, name) ? join(r, name, "index") : name;
	const char *member = join(r, scope.prefix, scope.one);
	if (has_action(r, is_plural ? "index create" : "create"))
		add(r, join(r, scope.prefix, scope.many));
	if (has_action(r, "new"))
		add(r, join(r, "new", member));
	if (scope.is_shallow && is_plural) {
		scope.prefix = scope.shallow_prefix;
		member = join(r, scope.prefix, scope.one);
	}
	if (has_action(r, "show update destroy"))
		add(r, member);
	if (has_action(r, "edit"))
		add(r, join(r, "edit", member));
	scope.level = is_plural ? LEVEL_RESOURCES : LEVEL_MEMBER;
	return scope;
}

static enum level level_named(const char *name, enum level otherwise)
{
	return text_equal(name, "member")       ? LEVEL_MEMBER
	       : text_equal(name, "collection") ? LEVEL_COLLECTION
	       : text_equal(name, "new")        ? LEVEL_NEW
						: otherwise;
}

/* The argument after a symbol or a string, if it is one too. */
static const struct token *next_name(const struct reader *r, const struct token *token)
{
	token += 1 + token_is(token, ":");
	const struct token *next = token + 1;
	return next < r->at.end && token_is(token, ",") && token_is(next, ":") &&
			       !token_is(next + 2, "=>")
		       ? next
		       : NULL;
}

static bool has_literal_options(const struct reader *r)
{
	static const char *const keys[] = {"as", "only", "except"};
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (option(r, keys[i]) && !is_literal(option(r, keys[i])))
			return false;
	for (const struct token *token = r->at.first; token < r->at.end; token++)
		if (token_is_any(token, "** concerns shallow_prefix"))
			return false;
	return true;
}

/* Adds the statement's names, and gives the scope of its block. */
static struct scope read_statement(struct reader *r, struct scope scope)
{
	const struct token *call = r->at.first, *argument = call + 1 + token_is(call + 1, "(");
	if (token_is_any(call, "if unless else elsif constraints defaults controller authenticate "
			       "authenticated unauthenticated devise_scope require") ||
	    token_is(r->at.end - 1, "draw"))
		return scope;
	bool is_named = token_is_any(call, "resources resource namespace root get post put patch "
					   "delete match direct mount");
	if (!is_named && !token_is_any(call, "scope member collection new shallow"))
		scope.is_unknown = true;
	else if (is_named && !token_is_any(call, "root mount"))
		scope.is_unknown |= !is_literal(argument);
	if (scope.is_unknown || !has_literal_options(r)) {
		add(r, NULL);
		scope.is_unknown = true;
	} else if (token_is_any(call, "resources resource")) {
		const struct scope outer = scope;
		for (const struct token *name = argument; name; name = next_name(r, name))
			scope = add_resource(r, &outer, word_at(r, name));
	} else if (token_is_any(call, "namespace scope")) {
		const char *name = name_option(r, is_named ? word_at(r, argument) : "");
		scope = is_named ? nested(r, scope) : scope;
		scope.prefix = join(r, scope.prefix, name);
		scope.shallow_prefix = join(r, scope.shallow_prefix, name);
		scope.is_shallow |= option(r, "shallow") != NULL;
	} else if (is_named) {
		const struct token *on = option(r, "on");
		scope.level = on ? level_named(word_at(r, on), scope.level) : scope.level;
		for (const struct token *path = argument; path; path = next_name(r, path)) {
			const char *name =
				name_option(r, token_is(call, "root") ? "root" : word_at(r, path));
			/* With no name of its own, as for "/", it takes that of its blocks. */
			add_action(r, &scope, name);
		}
		/* What `direct` and `mount` are given holds no routes of this file. */
		scope.is_unknown = true;
	} else {
		scope.level = level_named(arena_copy(r->arena, call->text, call->len), scope.level);
		scope.is_shallow |= token_is(call, "shallow");
	}
	return scope;
}

static bool opens_block(const struct token *token)
{
	return token_is(token, "do") ||
	       (token_is(token, "{") &&
		token_is_any(token - 1, "member collection new shallow )") &&
		!token_is(token_opener(token - 1) ? token_opener(token - 1) - 1 : token, "->"));
}

static const struct token *statement_end(const struct token *first)
{
	const struct token *token = first + 1;
	for (int depth = 0; token->kind != TOKEN_END; depth += token_nesting(token++))
		if (!depth && (opens_block(token) || token_is_any(token, "; }") ||
			       (token->starts_line && !token_is_any(token - 1, ", => \\"))))
			break;
	return token;
}

void rails_list_routes(struct source *file, named_routes *out)
{
	struct reader r = {.arena = &file->view->index->arena, .out = out};
	struct scope scopes[MAX_DEPTH + 1] = {{LEVEL_PLAIN, "", "", "", "", false, false}};
	scopes[MAX_DEPTH] = scopes[0];
	scopes[MAX_DEPTH].is_unknown = true;
	size_t depth = 0, outermost = 0;
	for (const struct token *token = source_tokens(file)->first; token->kind != TOKEN_END;) {
		if (token_is_any(token, "end } ;")) {
			depth -= depth && !token_is(token, ";");
			token++;
			continue;
		}
		r.at = (struct statement){token, statement_end(token)};
		r.outer_line = depth <= outermost ? token->line : r.outer_line;
		struct scope inner = read_statement(&r, scopes[MIN_OF(depth, MAX_DEPTH)]);
		bool has_block = opens_block(r.at.end);
		if ((has_block || token_is_any(token, "if unless case begin def class module")) &&
		    ++depth < MAX_DEPTH)
			scopes[depth] = inner;
		outermost = token_is(r.at.end - 1, "draw") ? depth : outermost;
		token = r.at.end + has_block;
	}
}
