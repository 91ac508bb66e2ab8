/* Parses with tree-sitter the source files among the NUL-separated paths on stdin, and does
 * nothing else. Prints how many bytes that was. */
#include "agents/lang/language.h"
#include "agents/syntax/syntax.h"
#include "base/file.h"

static int parse_all(struct error *err)
{
	auto_buf struct buf paths = BUF_INIT(64 * MIB);
	if (buf_read_all(&paths, STDIN_FILENO, err) < 0)
		return -1;
	size_t bytes = 0;
	TSParser *parser = ts_parser_new();
	for (const char *path = paths.data; path < paths.data + paths.len;
	     path += strlen(path) + 1) {
		auto_buf struct buf text = BUF_INIT(SYNTAX_MAX_BYTES);
		if (!language_of_path(path) || file_read(&text, path, err) < 0) {
			error_clear(err);
			continue;
		}
		ts_parser_set_language(parser,
				       language_detect(path, buf_text(&text), text.len)->grammar());
		ts_tree_delete(
			ts_parser_parse_string(parser, NULL, buf_text(&text), (uint32_t)text.len));
		bytes += text.len;
	}
	ts_parser_delete(parser);
	printf("%zu\n", bytes);
	return 0;
}

int main(void)
{
	auto_error struct error err = {0};
	if (parse_all(&err) == 0)
		return EXIT_SUCCESS;
	fprintf(stderr, "%s\n", err.message);
	return EXIT_FAILURE;
}
