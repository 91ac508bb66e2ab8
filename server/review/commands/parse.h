/* Finds the commands in a comment. */
#pragma once
#include <stdbool.h>

/* Owns its strings. */
struct comment_command {
	char *verb;       /* in lower case; empty for a bare "/bulkhead" */
	char *arguments;  /* the rest of the line, trimmed */
	char *text;       /* the same and the lines up to the next command, with a higher limit */
	const char *rest; /* borrowed: where the next command starts, or NULL */
};

/* Takes the first line that starts with "/bulkhead" outside code fences and HTML comments, so
 * that quoting a command does not run it. */
bool comment_command_parse(struct comment_command *out, const char *body);
void comment_command_release(struct comment_command *command);
#define auto_comment_command __attribute__((cleanup(comment_command_release)))
