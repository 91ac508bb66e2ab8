#include "agents/architecture/templates.h"

#include "agents/code/traits.h"
#include "agents/job/pattern.h"
#include "agents/lang/template/template.h"

static const char folders[] = "templates template views layouts partials";
static const char code[] = "(?|\\{#(?s:.{0,2000}?)#\\}()|\\{\\{((?s:.{0,2000}?))\\}\\}|\\{%((?s:.{"
			   "0,2000}?))%\\}|<%((?s:.{0,2000}?))%>|"
			   "<\\?((?s:.{0,2000}?))\\?>|\\$\\{([^}\\n]{0,2000})\\}|\\{!!(.{0,2000}?)!"
			   "!\\}|^[ \\t]*@(\\w+ ?\\(.*))";

/* Haml, Slim and Pug have no closing marks. */
static const char indented_code[] =
	"(?|#\\{([^}\\n]{0,2000})\\}|^[ \\t]*(?:[%.#\\w-]*+(?:\\(.*?\\))? ?!?=|-(?!#))(.*)|"
	"^[ \\t]*((?:if|each|unless) .*))";

bool source_is_template(struct source *file)
{
	return path_folder_among(file->path, folders) && template_has_ending(file->path) &&
	       !(source_path_traits(file) & (TRAITS_FOREIGN | TRAIT_TEST));
}

static bool is_in_string(const char *text, const char *place)
{
	char quote = 0;
	for (; text < place; text++)
		if (*text == quote || (!quote && strchr("\"'", *text)))
			quote = (char)(quote ? 0 : *text);
	return quote;
}

static bool is_member(const char *text, const char *at)
{
	return at - text >= 2 && (at[-1] == '.' || at[-1] == '>') &&
	       (is_word_byte(at[-2]) || strchr(")]-", at[-2]));
}

/* As in `for x in`, `set x =`, `with y as x`, `|x|`, `if x` and `x|default`. */
static bool sets_or_tests(const char *text, const char *at, size_t len)
{
	auto_free char *before = xmemdup(text, (size_t)(at - text));
	/* `if form.errors` takes the form for granted. */
	if (at[len] == '.')
		return false;
	return pattern_is_in("\\A\\s*(?:= *(?!=)|:=|\\| *default|\\?\\?|\\|\\||(?:, *\\w+ "
			     "*)?(?:in|of)\\b|is\\b)",
			     at + len) ||
	       pattern_is_in("(?:\\b(?:as|if|elif|unless|not|typeof|macro .*|import "
			     ".*)\\s+|(?:isset|empty|defined\\?|if) ?\\(|do \\|[\\w, ]*)[$.]?\\z",
			     before);
}

uint32_t template_line_using(struct source *file, const char *name, enum template_use use)
{
	auto_arena struct arena arena = {0};
	auto_vec match_list pieces = {0};
	bool is_indented = words_contain("haml slim pug", path_extension(file->path));
	pattern_match_all(&pieces, &arena, is_indented ? indented_code : code, source_text(file),
			  strlen(source_text(file)));
	uint32_t line = 0;
	size_t len = strlen(name);
	vec_each (piece, &pieces) {
		const char *text = piece->groups[1];
		for (const char *at = text; (at = find_word(at, strlen(at), name)); at += len) {
			if (is_in_string(text, at) || is_member(text, at) != (use == USE_AS_MEMBER))
				continue;
			if (use == USE_AS_INPUT && sets_or_tests(text, at, len))
				return 0;
			line = line ? line : piece->line + line_of(text, at) - 1;
		}
	}
	return line;
}

void template_names(struct source *file, strings *out)
{
	const char *name = file->path + path_folder_among(file->path, folders) + 1;
	strings_add(out, name);
	strings_add(out, file->path);
	const char *last = path_name(name);
	auto_free char *bare =
		xformat("%.*s%.*s", (int)(last - name), name,
			(int)strcspn(last + (*last == '_'), "."), last + (*last == '_'));
	strings_add(out, bare);
	/* A partial is also rendered by its last name, from its own folder. */
	if (*last == '_' && last > name)
		strings_add(out, path_name(bare));
	for (char *slash = bare; (slash = strchr(slash, '/'));)
		*slash = '.';
	if (!strings_contain(out, bare))
		strings_add(out, bare);
}

bool template_exists(struct view *view, const char *name)
{
	if (!map_get(&view->memo, "template name:")) {
		map_put(&view->memo, "template name:", view);
		for (struct source *file = view->sources; file < view->sources + view->count;
		     file++) {
			auto_strings strings names = {0};
			if (source_is_template(file))
				template_names(file, &names);
			vec_each (each, &names)
				map_put(&view->memo,
					arena_format(&view->index->arena, "template name:%s",
						     *each),
					file);
		}
	}
	auto_free char *key = xformat("template name:%s", name);
	return map_get(&view->memo, key);
}
