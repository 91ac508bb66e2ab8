#include "agents/model/symbols.h"

#include "agents/code/outline.h"
#include "agents/model/reading.h"

#define MAX_FILES_PARSED 200
#define MAX_DEFINITION_LINES 40

struct lookup {
	struct session *session;
	const char *name;
	sources holders;
};

static bool is_readable_code(struct source *source, void *context)
{
	const struct lookup *lookup = context;
	return !job_ignores(lookup->session->job, source->path) && source_language(source);
}

static void note_holder(struct source *source, const char *text, void *context)
{
	struct lookup *lookup = context;
	if (has_word(text, lookup->name))
		vec_push(&lookup->holders, source);
}

static size_t show_definitions(struct buf *out, const struct lookup *lookup, const char *owner)
{
	size_t found = 0;
	for (size_t i = 0; i < MIN_OF(lookup->holders.len, MAX_FILES_PARSED); i++) {
		struct source *source = lookup->holders.items[i];
		vec_each (definition, source_outline(source)) {
			if (!text_equal(definition->name, lookup->name) || out->overflowed ||
			    (owner && !text_equal(definition->owner, owner)))
				continue;
			auto_lines struct lines file = {0};
			lines_read(&file, lookup->session, TREE_HEAD, source->path);
			buf_printf(out, "%s is defined at %s:%u-%u:\n",
				   definition_title(source->view->index, definition), source->path,
				   definition->line, definition->end_line);
			show_lines(out, &file, definition->line,
				   MIN_OF(definition->end_line,
					  definition->line + MAX_DEFINITION_LINES - 1));
			found++;
		}
		source_drop_syntax(source);
	}
	return found;
}

/* Cuts the last part off a qualified name, and gives it. */
static char *cut_last_part(char *name)
{
	char *last = name + strlen(name);
	while (last > name && !strchr(".:#>", last[-1]))
		last--;
	char *part = xstrdup(last);
	while (last > name && strchr(".:#->", last[-1]))
		last--;
	*last = '\0';
	return part;
}

void show_symbol(struct buf *out, struct session *session, const char *name)
{
	if (!session_index(session)) {
		buf_add_text(out, "The look-up failed.\n");
		return;
	}
	auto_free char *rest = xmemdup(name, strcspn(name, "("));
	auto_free char *word = cut_last_part(rest);
	auto_free char *owner = cut_last_part(rest);
	struct lookup lookup = {.session = session, .name = word};
	view_scan(&session->index->head, is_readable_code, note_holder, &lookup);

	/* What qualifies a name may be its module, which no definition lists as an owner. */
	auto_buf struct buf definitions = BUF_INIT(out->limit / 3 * 2);
	if ((*owner && show_definitions(&definitions, &lookup, owner)) ||
	    show_definitions(&definitions, &lookup, NULL))
		buf_printf(out, "%s%s", buf_text(&definitions),
			   definitions.overflowed ? "[the rest does not fit]\n" : "");
	else
		buf_add_text(out, "No definition was found.\n");
	if (lookup.holders.len > MAX_FILES_PARSED)
		buf_printf(out, "Only %d of the files that name it were parsed.\n",
			   MAX_FILES_PARSED);
	vec_release(&lookup.holders);
	buf_add_text(out, "The lines that name it:\n");
	show_matches(out, session, word, true);
}
