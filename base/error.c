#include "base/error.h"

#include <string.h>

#include "base/alloc.h"

void error_record(struct error *err, enum error_kind kind, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *message = xvformat(format, args);
	va_end(args);
	error_clear(err);
	err->kind = kind;
	err->message = message;
}

void error_record_errno(struct error *err, const char *format, ...)
{
	int cause = errno;
	va_list args;
	va_start(args, format);
	auto_free char *context = xvformat(format, args);
	va_end(args);
	const char *description = strerrordesc_np(cause);
	error_record(err, cause == ENOENT ? ERR_NOT_FOUND : ERR_SYSTEM, "%s: %s", context,
		     description ? description : "unknown error");
	errno = cause;
}

void error_prefix(struct error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *context = xvformat(format, args);
	va_end(args);
	auto_free char *inner = err->message;
	err->message = xformat("%s: %s", context, inner ? inner : "failed");
}

void error_clear(struct error *err)
{
	free(err->message);
	*err = (struct error){0};
}
