#include "base/log.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

#define MESSAGE_MAX_BYTES (8 * KIB)
#define LINE_MAX_BYTES (8 * MESSAGE_MAX_BYTES)
#define HIDDEN_MAX 4096
/* Masking anything shorter would garble ordinary words. */
#define HIDDEN_MIN_BYTES 6

static const char *const level_names[] = {"debug", "info", "warning", "error"};
static _Atomic enum log_level least_level = LOG_LEVEL_INFO;
static _Atomic enum log_format line_format;
static _Thread_local int64_t current_review;

static pthread_mutex_t hidden_lock = PTHREAD_MUTEX_INITIALIZER;
static char *hidden[HIDDEN_MAX]; /* the most recently used first */
static size_t hidden_count;

void log_configure(enum log_level least, enum log_format format)
{
	least_level = least;
	line_format = format;
}

void log_set_review(int64_t review_id)
{
	current_review = review_id;
}

void log_hide(const char *secret)
{
	if (!secret || strlen(secret) < HIDDEN_MIN_BYTES)
		return;
	pthread_mutex_lock(&hidden_lock);
	int known = text_index(secret, (const char *const *)hidden, hidden_count);
	if (known < 0 && hidden_count < HIDDEN_MAX)
		hidden_count++;
	size_t replaced = known < 0 ? hidden_count - 1 : (size_t)known;
	secret_free(hidden[replaced]);
	memmove(hidden + 1, hidden, replaced * sizeof(*hidden));
	hidden[0] = xstrdup(secret);
	pthread_mutex_unlock(&hidden_lock);
}

char *log_mask(const char *text)
{
	char *masked = xstrdup(text);
	pthread_mutex_lock(&hidden_lock);
	for (size_t i = 0; i < hidden_count; i++)
		for (const char *found = text; (found = strstr(found, hidden[i])); found++)
			memset(masked + (found - text), '*', strlen(hidden[i]));
	pthread_mutex_unlock(&hidden_lock);
	return masked;
}

static void format_line(struct buf *line, enum log_level level, const char *message)
{
	auto_free char *time = clock_format(clock_wall_ms());
	if (line_format == LOG_FORMAT_JSON) {
		auto_json json_t *record =
			json_pack("{ssss}", "time", time, "level", level_names[level]);
		if (current_review)
			json_set_int(record, "review", current_review);
		json_set_text(record, "message", message);
		buf_add_json(line, record);
		return;
	}
	if (line_format == LOG_FORMAT_TEXT)
		buf_printf(line, "%s %s: ", time, level_names[level]);
	else if (level >= LOG_LEVEL_WARNING)
		buf_printf(line, "bulkhead: %s: ", level_names[level]);
	if (current_review)
		buf_printf(line, "review %lld: ", (long long)current_review);
	buf_add_printable(line, message, strlen(message));
}

void log_write(enum log_level level, const char *format, ...)
{
	if (level < least_level)
		return;
	va_list args;
	va_start(args, format);
	auto_secret char *raw = xvformat(format, args);
	va_end(args);
	auto_free char *message = log_mask(raw);
	message[utf8_prefix(message, strlen(message), MESSAGE_MAX_BYTES)] = '\0';

	auto_buf struct buf line = BUF_INIT(LINE_MAX_BYTES);
	format_line(&line, level, message);
	buf_add_char(&line, '\n');
	fputs(buf_text(&line), stderr);
}
