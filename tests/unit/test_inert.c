/* Hostile text goes through the sanitiser and then through GitHub's own Markdown parser. */
#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/text.h"
#include "server/review/publish/inert.h"
#include "tests/unit/chance.h"

#define ROUNDS 4000
#define OUR_URL "https://forge.test/acme/shop/blob/1/a.py#L1"

/* clang-format off */
static const char *const pieces[] = {
	" ", " ", " ", "\n", "\n\n", "\r", "\r\n", "\n\r", "\t", "    ", "`", "``", "```", "\n```\n", "~~~",
	"````````````````````````````````````````````````````````````````````````````````````````````",
	"\\", "\\`", "*", "**", "_", "__", "~~", "#", "# ", "- ", "+ ", "1. ", "1) ", "> ", ">>>", "---", "===",
	"|", "\n|-|-|\n", "[", "]", "(", ")", "]:", "](", "![", "!", "[^1]", "[ ] ", "\"", "'", ":", ".", ",",
	"<", ">", "<b>", "</details>", "<img src=x>", "<!--", "-->", "<!-- bulkhead:summary -->", "<?", "&",
	"&#64;", "&commat;", "@", "@all", "@org/team", "#12", "!12", "GH-12", "o/r#1", "~label", "%1", "$1",
	"$$", ":+1:", "{+", "[[_TOC_]]", "http://evil.test/", "www.evil.test", "a@evil.test", "ftp://e.test",
	"mailto:", "//evil.test", "/merge", "\n/merge", "\n\r/MERGE", "/", "deadbeef1", "word", "x", "12", "-",
	"\u00e9", "\u00a0", "\u2028", "\xe2\x80\xae", "\xff", "\xc2", "\x1b", "\x0b", "\x0c",
};
/* clang-format on */

static char *hostile_text(uint64_t *seed)
{
	struct buf text = BUF_INIT(MIB);
	for (uint32_t left = chance_below(seed, 12) + 1; left > 0; left--)
		buf_add_text(&text, pieces[chance_below(seed, COUNT_OF(pieces))]);
	return buf_detach(&text);
}

static cmark_node *parse(const char *markdown)
{
	static const char *const extensions[] = {"table", "strikethrough", "autolink", "tasklist"};
	cmark_gfm_core_extensions_ensure_registered();
	cmark_parser *parser = cmark_parser_new(CMARK_OPT_FOOTNOTES);
	for (size_t i = 0; i < COUNT_OF(extensions); i++)
		cmark_parser_attach_syntax_extension(parser,
						     cmark_find_syntax_extension(extensions[i]));
	cmark_parser_feed(parser, markdown, strlen(markdown));
	cmark_node *document = cmark_parser_finish(parser);
	cmark_parser_free(parser);
	cmark_consolidate_text_nodes(document);
	return document;
}

/* What forges act on in text that is outside code. */
static regex_t reference;

static bool node_is_inert(cmark_node *node, size_t *blocks)
{
	switch (cmark_node_get_type(node)) {
	case CMARK_NODE_DOCUMENT:
	case CMARK_NODE_CODE:
		return true;
	case CMARK_NODE_PARAGRAPH:
	case CMARK_NODE_CODE_BLOCK:
		++*blocks;
		return true;
	case CMARK_NODE_LINK:
		return text_equal(cmark_node_get_url(node), OUR_URL);
	case CMARK_NODE_TEXT:
		return regexec(&reference, cmark_node_get_literal(node), 0, NULL, 0) != 0;
	default:
		return false;
	}
}

/* `markdown` must be at most one block, and must leave what follows it alone. */
static void assert_inert(const char *markdown)
{
	auto_free char *page = xformat("%s\n\nend", markdown);
	cmark_node *document = parse(page);
	cmark_iter *walk = cmark_iter_new(document);
	size_t blocks = 0;
	bool inert = true;
	for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;)
		if (event == CMARK_EVENT_ENTER)
			inert &= node_is_inert(cmark_iter_get_node(walk), &blocks);
	cmark_node *last = cmark_node_first_child(cmark_node_last_child(document));
	inert &= last && text_equal(cmark_node_get_literal(last), "end");
	cmark_iter_free(walk);
	cmark_node_free(document);

	if (!inert || blocks != (*markdown ? 2 : 1) || strchr(page, '\r') || page[0] == '/' ||
	    strstr(page, "\n/") || strstr(page, "<!-- bulkhead") ||
	    !utf8_is_valid(page, strlen(page)))
		fail_msg("not inert: %s", markdown);
}

static void check_property(void (*write)(struct buf *, const char *))
{
	uint64_t seed = 20;
	for (int round = 0; round < ROUNDS; round++) {
		auto_free char *text = hostile_text(&seed);
		auto_buf struct buf out = BUF_INIT(MIB);
		write(&out, text);
		assert_inert(buf_text(&out));
	}
}

static void write_block(struct buf *out, const char *text)
{
	inert_block(out, "text", text);
}

static void write_link(struct buf *out, const char *text)
{
	inert_link(out, text, OUR_URL);
}

static void write_mixture(struct buf *out, const char *text)
{
	inert_prose(out, text);
	buf_add_text(out, out->len ? " " : "");
	inert_code(out, text);
	inert_code(out, text);
	write_link(out, text);
}

static void hostile_text_stays_text(void **state)
{
	(void)state;
	check_property(inert_prose);
	check_property(inert_code);
	check_property(write_block);
	check_property(write_link);
	check_property(write_mixture);
}

static void exact_blocks_render_as_they_were_given(void **state)
{
	(void)state;
	uint64_t seed = 21;
	int exact = 0;
	for (int round = 0; round < ROUNDS; round++) {
		auto_free char *text = hostile_text(&seed);
		if (!inert_block_is_exact(text))
			continue;
		auto_buf struct buf out = BUF_INIT(MIB);
		inert_block(&out, "suggestion", text);
		cmark_node *document = parse(buf_text(&out));
		auto_free char *expected = xformat("%s\n", text);
		assert_string_equal(cmark_node_get_literal(cmark_node_first_child(document)),
				    expected);
		cmark_node_free(document);
		exact++;
	}
	assert_true(exact > ROUNDS / 4);
}

static void assert_written(void (*write)(struct buf *, const char *), const char *text,
			   const char *expected)
{
	auto_buf struct buf out = BUF_INIT(MIB);
	write(&out, text);
	assert_string_equal(buf_text(&out), expected);
}

static void ordinary_prose_reads_naturally(void **state)
{
	(void)state;
	const char *prose = "It's a well-known risk (see `run`): 40% of 1,200 lines, \"at most\".";
	assert_written(inert_prose, prose, prose);
	assert_written(inert_prose, "Call db.run(sql), in app/db.py.",
		       "Call `db.run(sql)`, in `app/db.py`.");
	assert_written(inert_prose, "ask @all\nabout #1", "ask `@all` about `#1`");
	assert_written(inert_prose, "a -> b", "a \u2192 b");
	assert_written(inert_prose, NULL, "");
}

static void a_fence_outgrows_the_backticks_inside(void **state)
{
	(void)state;
	assert_written(write_block, "```\n````", "`````text\n```\n````\n`````\n");
	auto_buf struct buf endless = BUF_INIT(MIB);
	for (int i = 0; i < 300; i++)
		buf_add_char(&endless, '`');
	buf_add_text(&endless, "\n@all");
	auto_buf struct buf out = BUF_INIT(MIB);
	write_block(&out, buf_text(&endless));
	assert_inert(buf_text(&out));
}

static void links_go_only_to_the_web(void **state)
{
	(void)state;
	auto_buf struct buf out = BUF_INIT(MIB);
	inert_link(&out, "a", "javascript:alert(1)");
	inert_link(&out, "b", "https://forge.test/a b)<");
	assert_string_equal(buf_text(&out), "`a`[`b`](https://forge.test/a%20b%29%3C)");
}

static void diagram_labels_cannot_leave_their_quotes(void **state)
{
	(void)state;
	assert_written(inert_diagram_label, "app/a\"]\nclick n0 `<b>", "app/a___click_n0___b_");
}

static int compile_reference(void **state)
{
	(void)state;
	return regcomp(
		&reference,
		"[@#~$&<>{^|/]|[!%][0-9a-z]|[A-Z]-[0-9]|[0-9a-f]{7}|:[^ ]+[a-z0-9]:|www\\.[a-z]",
		REG_EXTENDED | REG_NOSUB);
}

static int free_reference(void **state)
{
	(void)state;
	regfree(&reference);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hostile_text_stays_text),
		cmocka_unit_test(exact_blocks_render_as_they_were_given),
		cmocka_unit_test(ordinary_prose_reads_naturally),
		cmocka_unit_test(a_fence_outgrows_the_backticks_inside),
		cmocka_unit_test(links_go_only_to_the_web),
		cmocka_unit_test(diagram_labels_cannot_leave_their_quotes),
	};
	return cmocka_run_group_tests(tests, compile_reference, free_reference);
}
