#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "server/cli/init/init.h"

void init_ask(struct init_choices *choices, const char **value, const char *question,
	      const char *fallback)
{
	if (*value)
		return;
	*value = fallback;
	if (!choices->interactive)
		return;
	if (fallback)
		fprintf(stderr, "%s [%s]: ", question, fallback);
	else
		fprintf(stderr, "%s: ", question);
	auto_free char *line = NULL;
	size_t capacity = 0;
	if (getline(&line, &capacity, stdin) < 0)
		return;
	const char *start = line + strspn(line, " \t");
	size_t len = strlen(start);
	while (len > 0 && strchr(" \t\r\n", start[len - 1]))
		len--;
	if (len > 0)
		*value = arena_copy(&choices->strings, start, len);
}

int init_read_secret(const struct init_choices *choices, const char *file, const char *question,
		     char **out, struct error *err)
{
	auto_secret_buf struct buf value = BUF_INIT(VAULT_MAX_SECRET_BYTES);
	if (file) {
		if ((text_equal(file, "-") ? buf_read_all(&value, STDIN_FILENO, err)
					   : file_read(&value, file, err)) < 0)
			return -1;
	} else if (choices->interactive && question) {
		auto_free char *prompt = xformat("%s (not shown): ", question);
		char *typed = getpass(prompt);
		if (typed) {
			buf_add_text(&value, typed);
			explicit_bzero(typed, strlen(typed));
		}
	}
	while (value.len > 0 && strchr(" \t\r\n", value.data[value.len - 1]))
		buf_truncate(&value, value.len - 1);
	if (file && !value.len)
		return error_set(err, ERR_INPUT, "%s is empty",
				 text_equal(file, "-") ? "standard input" : file);
	*out = value.len ? buf_detach(&value) : NULL;
	if (*out)
		log_hide(*out);
	return 0;
}
