#include <ctype.h>

#include "agents/lang/source.h"
#include "agents/lang/template/template.h"
#include "agents/syntax/lower/lower.h"

/* A tree takes some fifty times its text. */
#define MAX_LINES_WORKED_AROUND 10
#define MAX_KEPT_BYTES (768 * KIB)

const struct language *source_language(struct source *source)
{
	if (source->language_known || !file_is_text(source->file))
		return source->language;
	source->language_known = true;
	source->language = language_of_path(source->path);
	if (!source->language && source->file->flags & FILE_SCRIPT)
		source->language =
			language_detect(source->path, source_text(source), source_size(source));
	return source->language;
}

const struct language *source_code_language(struct source *source)
{
	if (source_language(source) || !file_is_text(source->file))
		return source->language;
	return template_language(source->path);
}

const struct conventions *source_conventions(struct source *source)
{
	static const struct conventions none;
	return source && source_language(source) ? source->language->conventions : &none;
}

const struct semantics *source_does(struct source *source)
{
	static const struct semantics none;
	return source && source_language(source) ? source->language->does : &none;
}

bool source_only_declares(struct source *source)
{
	const char *suffix = source_conventions(source)->interface_suffix;
	return suffix && text_ends_with(source->path, suffix);
}

bool source_is(struct source *source, enum family family)
{
	const struct language *language = source ? source_language(source) : NULL;
	return language && language->family == family;
}

const struct tokens *source_tokens(struct source *source)
{
	source = source_holder(source);
	const struct language *language = source_language(source);
	static const struct tokens none;
	if (!source->tokens && language) {
		source->tokens = arena_alloc(&source->view->index->arena, sizeof(*source->tokens));
		lex(source->tokens, language, source_text(source), source_size(source));
		tokens_shrink(source->tokens);
	}
	return source->tokens ? source->tokens : &none;
}

/* The tree of the head, if this is the base of a file whose head was just parsed. */
static const struct syntax *newer_syntax(struct source *source, const struct language *language)
{
	struct index *index = source->view->index;
	struct source *head = source->view->tree == TREE_BASE && source_change(source)
				      ? source_counterpart(source)
				      : NULL;
	struct syntax *newer = !head                   ? NULL
			       : head == index->edited ? index->edited_syntax
						       : head->syntax;
	if (!newer || newer->language != language)
		return NULL;
	/* The text may have been freed and read again. */
	newer->text = source_text(head);
	return newer;
}

struct loss {
	const struct change *change;
	uint32_t first, last;
};

static bool find_loss(TSNode node, void *context)
{
	struct loss *loss = context;
	if (loss->first || !ts_node_has_error(node))
		return false;
	uint32_t first = node_line(node), last = node_end_line(node);
	if (last - first < MAX_LINES_WORKED_AROUND)
		return false;
	if (ts_node_is_error(node) && change_adds(loss->change, first, last))
		*loss = (struct loss){loss->change, first, last};
	return true;
}

/* An error that swallows whole functions leaves their pieces, in which no flow is found. */
static void skip_if_change_is_lost(struct source *source, const struct syntax *syntax)
{
	struct job *job = source->view->index->job;
	struct loss loss = {.change = source_change(source)};
	if (source->view->tree != TREE_HEAD || !loss.change || syntax->language->unparsed_bytes)
		return;
	node_walk(syntax->root, find_loss, &loss);
	if (!loss.first || job_ignores(job, source->path))
		return;
	auto_free char *reason = xformat("lines %u to %u do not parse as %s", loss.first, loss.last,
					 syntax->language->name);
	job_skip(job, source->path, !changeset_info(job->set)->empty_base, reason);
}

static struct syntax *parse_or_skip(struct source *source, const struct language *language)
{
	struct job *job = source->view->index->job;
	const struct change *change = source_change(source);
	const struct syntax *newer = newer_syntax(source, language);
	const char *text = source_text(source);
	size_t len = source_size(source);
	auto_error struct error err = {0};
	struct syntax *syntax = NULL;
	if ((newer ? syntax_parse_older(&syntax, newer, change->edits, change->edit_count, text,
					len, &err)
		   : syntax_parse(&syntax, language, text, len, &err)) == 0) {
		skip_if_change_is_lost(source, syntax);
		return syntax;
	}
	job_count(job, "files_unparsed", 1);
	if (source->view->tree == TREE_HEAD && change && !job_ignores(job, source->path))
		job_skip(job, source->path, true, err.message);
	return NULL;
}

const struct syntax *source_syntax(struct source *source)
{
	source = source_holder(source);
	if (source->parsed || !source_language(source))
		return source->syntax;
	const char *text = source_text(source);
	size_t len = source_size(source);
	const struct language *language = language_detect(source->path, text, len);
	if (language)
		source->syntax = parse_or_skip(source, language);
	source->parsed = true;
	return source->syntax;
}

static bool is_worth_keeping(struct source *source)
{
	return source->syntax && source->view->tree == TREE_HEAD && source_change(source) &&
	       source_change(source)->old_file && source_size(source) <= MAX_KEPT_BYTES;
}

void source_drop_syntax(struct source *source)
{
	source = source_holder(source);
	source->parsed &= !source->syntax;
	struct index *index = source->view->index;
	if (is_worth_keeping(source)) {
		syntax_free(index->edited_syntax);
		index->edited = source;
		index->edited_syntax = STEAL(source->syntax);
	}
	syntax_free(STEAL(source->syntax));
}

/* A template may mix in another language, so one that does not parse holds up no review. */
static struct syntax *parse_template(struct source *source, const struct language *language)
{
	struct index *index = source->view->index;
	auto_arena struct arena scratch = {0};
	struct template_reading reading =
		template_read(&scratch, source->path, source_text(source), source_size(source));
	const char *code = reading.code;
	template_release(&reading);
	source->code = arena_copy(&index->forms, code, strlen(code));
	auto_error struct error err = {0};
	struct syntax *syntax = NULL;
	if (syntax_parse(&syntax, language, source->code, strlen(code), &err) < 0 &&
	    source->view->tree == TREE_HEAD)
		job_skip(index->job, source->path, false,
			 "the code in this template does not parse");
	return syntax;
}

static void lower_source(struct source *source)
{
	struct index *index = source->view->index;
	const struct language *embedded =
		source_language(source) ? NULL : source_code_language(source);
	bool keeps_syntax = source->syntax, cut = false;
	source->code = source_text(source);
	auto_syntax struct syntax *own = embedded ? parse_template(source, embedded) : NULL;
	const struct syntax *syntax = embedded ? own : source_syntax(source);
	source->has_no_form = !syntax;
	if (syntax && !embedded && !keeps_syntax && !is_worth_keeping(source))
		source->form = form_lower_last(&index->forms, source->syntax, &cut);
	else if (syntax)
		source->form = form_lower(&index->forms, syntax, &cut);
	if (!keeps_syntax)
		source_drop_syntax(source);
	if (cut && source->view->tree == TREE_HEAD)
		job_skip(index->job, source->path, source_change(source),
			 "nested too deeply to follow its data flow");
}

const struct form *source_form(struct source *source)
{
	if (source->form)
		return source->form;
	struct source *holder = source_holder(source);
	if (!holder->form && !holder->has_no_form)
		lower_source(holder);
	source->code = holder->code;
	source->form = holder->form;
	return source->form;
}

static json_t *parse_lenient_json(const char *text, size_t len)
{
	auto_tokens struct tokens tokens = {0};
	auto_buf struct buf strict = BUF_INIT(len + 1);
	lex(&tokens, &language_javascript, text, len);
	tokens_each (token, &tokens)
		if (!token_is(token, ",") || token_nesting(token + 1) >= 0)
			buf_add(&strict, token->text, token->len);
	return json_loadb(buf_text(&strict), strict.len, 0, NULL);
}

const json_t *source_json(struct source *source)
{
	if (!source)
		return NULL;
	auto_free char *key = xformat("json:%s", source->path);
	json_t *document = map_get(&source->view->memo, key);
	if (!document) {
		document = parse_lenient_json(source_text(source), source_size(source));
		document = document ? document : json_null();
		vec_push(&source->view->index->documents, document);
		map_put(&source->view->memo, key, document);
	}
	return json_is_null(document) ? NULL : document;
}

char *token_copy(struct index *index, const struct token *token)
{
	return arena_copy(&index->arena, token->text, token->len);
}

void view_list_folder(const struct view *view, const char *folder, enum family family, sources *out)
{
	struct source *source = NULL, *end = view_range(view, folder, &source);
	for (size_t skip = strlen(folder) + 1; source < end; source++)
		if (!strchr(source->path + skip, '/') && source_is(source, family))
			vec_push(out, source);
}

char *source_facade(struct source *file)
{
	char *name = xformat("%s%s", source_stem(file), source_conventions(file)->facade_suffix);
	*name = (char)toupper((unsigned char)*name);
	return name;
}
