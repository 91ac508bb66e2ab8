/* An agent that reports nothing, and indexes as the target's file `orders` says. */
#include <stdio.h>

#include "base/json.h"
#include "base/pack/agent_index.h"
#include "base/text.h"

static int print_line(const char *text)
{
	auto_free char *hex = hex_encode(text, strlen(text));
	return puts(hex) < 0;
}

int main(void)
{
	auto_error struct error err = {0};
	auto_buf struct buf job = BUF_INIT(MIB), orders = BUF_INIT(KIB);
	auto_changeset struct changeset *set = NULL;
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (buf_read_all(&job, STDIN_FILENO, &err) < 0 || changeset_open(&set, 3, 4, &err) < 0 ||
	    changeset_read_text(set, TREE_TARGET, "orders", &orders, &err) < 0 ||
	    changeset_list(set, TREE_HEAD, &files, &count, &err) < 0)
		return EXIT_FAILURE;
	if (!strstr(buf_text(&job), "\"index\":"))
		return puts("{\"type\":\"done\"}") < 0;
	if (text_equal(buf_text(&orders), "babble"))
		return puts("nonsense") < 0;
	if (text_equal(buf_text(&orders), "be of another build"))
		return print_line("0123456789abcdef");
	auto_free char *seen = xformat("%s<<%s %zu files at %s>>", agent_index_stamp,
				       buf_text(&job), count, changeset_info(set)->ids[TREE_HEAD]);
	return print_line(seen) || !text_equal(buf_text(&orders), "tell");
}
