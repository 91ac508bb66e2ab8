/* Debugger statements, and code that was commented out. */
#include "agents/bloat/checks.h"
#include "agents/bloat/inline_suites.h"
#include "agents/bloat/linted.h"

#define MIN_COMMENTED_LINES 3
#define MAX_COMMENTED_BYTES (16 * KIB)

static bool starts_statement(const struct token *first, const char *run)
{
	const struct token *token = token_after_run(first, run);
	return token &&
	       (token > first + 1 || token->starts_line || token_is_any(token, "; } if unless"));
}

typedef VEC(const struct token *) token_list;

static void find_debuggers(struct source *file, token_list *out)
{
	const struct conventions *conventions = source_conventions(file);
	tokens_each (token, source_tokens(file)) {
		bool starts = token->starts_line || token_is_any(token - 1, "; { )") ||
			      (token_is(token - 1, ":") && conventions->colon_opens_block) ||
			      conventions->debugs_inline;
		for (size_t i = 0; starts && conventions->debuggers[i]; i++)
			if (*token->text == *conventions->debuggers[i] &&
			    starts_statement(token, conventions->debuggers[i]))
				vec_push(out, token);
	}
}

void check_debugger_statements(struct index *index, struct source *file)
{
	auto_vec token_list now = {0}, before = {0};
	find_debuggers(file, &now);
	struct source *old = source_counterpart(file);
	if (now.len && old && source_language(old))
		find_debuggers(old, &before);
	if (now.len <= before.len || is_left_to_linter(file, LINT_DEBUGGER) ||
	    (source_path_traits(file) & TRAIT_AUXILIARY &&
	     source_conventions(file)->debuggers_print))
		return;
	struct causes causes = {0};
	vec_each (found, &now) {
		const struct token *token = *found;
		if (!change_adds(source_change(file), token->line, token->line))
			continue;
		const struct definition *function =
			outline_function_at(source_outline(file), token->text);
		struct finding finding =
			remark("bloat/debugger", SEVERITY_MEDIUM, file, token->line, 0,
			       function ? definition_title(index, function) : "");
		auto_free char *statement =
			xmemdup(token->text, MIN_OF(strcspn(token->text, "\r\n;"), 60));
		finding.message = xformat("`%s` looks left over from debugging.", statement);
		finding.fix = xstrdup("Remove it.");
		causes_add(&causes, "", &finding, NULL);
	}
	causes_send(index, &causes);
}

struct fragment {
	struct buf text;
	uint32_t lines, code_lines;
};

static void add_line(struct fragment *fragment, const char *line, size_t len)
{
	while (len && strchr(" \t\r", line[len - 1]))
		len--;
	buf_add_char(&fragment->text, ' ');
	buf_add(&fragment->text, line, len);
	buf_add_char(&fragment->text, '\n');
	size_t indent = strspn(line, " \t");
	if (len <= indent)
		return;
	fragment->lines++;
	fragment->code_lines +=
		strchr(";{}),:[]", line[len - 1]) || memmem(line, len, " = ", 3) ||
		memmem(line, len, ":=", 2) ||
		words_contain_n("return end if else raise import from continue break",
				line + indent,
				MIN_OF(strcspn(line + indent, " \r\n"), len - indent));
}

static void add_comment(struct fragment *fragment, const struct token *comment)
{
	size_t marker = *comment->text == '#' ? 1 : 2;
	const char *at = comment->text + marker, *end = comment->text + comment->len;
	if (text_starts_with(comment->text, "/*"))
		end -= 2;
	do {
		const char *stop = at < end ? memchr(at, '\n', (size_t)(end - at)) : NULL;
		add_line(fragment, at, at < end ? (size_t)((stop ? stop : end) - at) : 0);
		at = stop ? stop + 1 : end;
	} while (at < end);
}

static bool is_code(struct source *file, const struct fragment *fragment)
{
	const char *text = buf_text(&fragment->text);
	if (fragment->text.overflowed || fragment->lines < MIN_COMMENTED_LINES ||
	    fragment->code_lines * 4 < fragment->lines * 3 || !strpbrk(text, "(="))
		return false;
	const struct language *language = source_language(file);
	for (size_t i = 0; language->conventions->wrappers[i][0]; i++) {
		auto_free char *program = xformat("%s%s%s", language->conventions->wrappers[i][0],
						  text, language->conventions->wrappers[i][1]);
		auto_error struct error not_code = {0};
		auto_syntax struct syntax *syntax = NULL;
		if (syntax_parse(&syntax, language, program, strlen(program), &not_code) == 0 &&
		    !ts_node_has_error(syntax->root))
			return true;
	}
	return false;
}

static void check_comment_run(struct index *index, struct source *file, const struct token *first,
			      const struct token *last)
{
	uint32_t end_line = last->line + line_of(last->text, last->text + last->len) - 1;
	const struct change *change = source_change(file);
	bool documents = first->len > 2 &&
			 (strchr("/*!", first->text[2]) || text_starts_with(first->text, "#:") ||
			  text_starts_with(first->text, "=begin"));
	if (documents || !change_adds(change, first->line, first->line) ||
	    !change_adds(change, end_line, end_line))
		return;
	struct fragment fragment = {.text = BUF_INIT(MAX_COMMENTED_BYTES)};
	struct source *old = source_counterpart(file);
	bool is_new = !old;
	for (const struct token *comment = first; comment <= last && !fragment.text.overflowed;
	     comment++)
		add_comment(&fragment, comment);
	bool found = is_code(file, &fragment);
	for (const struct token *comment = first; found && !is_new && comment <= last; comment++)
		is_new = !memmem(source_text(old), source_size(old), comment->text, comment->len);
	if (found && is_new && !is_left_to_linter(file, LINT_COMMENTED_CODE)) {
		auto_free char *subject = xmemdup(first->text, MIN_OF(first->len, 200));
		struct finding finding = remark("bloat/commented-code", SEVERITY_LOW, file,
						first->line, end_line, subject);
		finding.message = xformat("These %u lines are code that was commented out.",
					  end_line - first->line + 1);
		finding.fix = xstrdup("Delete them; the history keeps them.");
		remark_send(index, &finding);
	}
	buf_release(&fragment.text);
}

void check_commented_code(struct index *index, struct source *file)
{
	const struct tokens *tokens = source_tokens(file);
	if (source_path_traits(file) & TRAIT_AUXILIARY)
		return;
	vec_each (comment, &tokens->comments) {
		const struct token *first = comment,
				   *end = tokens->comments.items + tokens->comments.len;
		if (!first->starts_line)
			continue;
		while (comment + 1 < end && comment[1].starts_line &&
		       comment[1].line == comment->line + 1)
			comment++;
		check_comment_run(index, file, first, comment);
	}
}
