/* One line on stderr for each call, from any thread. Only top-level code logs; the rest returns
 * errors. Messages may hold hostile text: it is escaped, and known secrets are masked. */
#pragma once
#include "base/buf.h"

enum log_level {
	LOG_LEVEL_DEBUG,
	LOG_LEVEL_INFO,
	LOG_LEVEL_WARNING,
	LOG_LEVEL_ERROR
};

enum log_format {
	LOG_FORMAT_PLAIN, /* for a person at a terminal; the default */
	LOG_FORMAT_TEXT,  /* with the time and the level */
	LOG_FORMAT_JSON,
};

void log_configure(enum log_level least, enum log_format format);
/* Marks this thread's lines with a review's id; 0 for none. */
void log_set_review(int64_t review_id);
/* Masks `secret` from now on. The most recent few thousand are remembered. */
void log_hide(const char *secret);
/* A copy of `text` with hidden secrets masked, for errors that are stored or posted. */
char *log_mask(const char *text);

void log_write(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);
#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)
