#include "agents/job/tree.h"
#include "agents/job/words.h"
#include "agents/lang/template/reader.h"
#include "base/text.h"

bool template_is_known(const char *path)
{
	return template_language(path) || dialect_of_page(path, NULL);
}

bool template_is_possible(const char *path)
{
	return template_is_known(path) || words_match_path("*.php *.phtml *.xml", path);
}

bool template_has_ending(const char *path)
{
	return words_contain("html htm txt xml jinja jinja2 j2 njk twig erb haml slim ejs hbs "
			     "handlebars mustache pug liquid tmpl gohtml tpl phtml jsp ftl",
			     path_extension(path)) ||
	       text_ends_with(path, ".blade.php");
}

bool template_is_page(const char *path)
{
	return (template_has_ending(path) && !words_contain("txt xml", path_extension(path))) ||
	       words_contain("jade jspf tag ftlh vm mako latte vue svelte astro jelly gsp",
			     path_extension(path));
}

bool template_is_component(const char *path)
{
	return words_contain("vue svelte astro", path_extension(path));
}

bool template_escapes_unread(const char *path)
{
	return words_contain("haml slim pug jade ftlh latte", path_extension(path));
}

struct template_reading template_read(struct arena *arena, const char *path, const char *bytes,
				      size_t len)
{
	/* A NUL must not hide what follows it. */
	auto_free char *clean = utf8_clean(bytes, len);
	struct template_reading reading = {.arena = arena,
					   .text = arena_copy(arena, clean, strlen(clean))};
	enum dialect dialect = dialect_of_page(path, reading.text);
	read_code(&reading, path);
	if (dialect)
		read_page(&reading, dialect);
	if (words_match_path("*.html *.htm", path) && strstr(reading.text, "<%"))
		reading.problem =
			"its `<%` tags are of a template engine that its name does not tell";
	return reading;
}

void template_release(struct template_reading *reading)
{
	vec_release(&reading->in_code);
	vec_release(&reading->in_page);
}

const struct template_output *template_output_at(const template_outputs *outputs, uint32_t offset)
{
	size_t low = vec_count_leading(item, outputs, item->end <= offset);
	return low < outputs->len && outputs->items[low].start <= offset ? &outputs->items[low]
									 : NULL;
}
