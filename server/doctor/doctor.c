#include "server/doctor/doctor.h"

#include <stdio.h>

#include "base/log.h"
#include "base/text.h"

static void print_line(const char *label, const char *subject, const char *text)
{
	auto_free char *masked = log_mask(text);
	auto_free char *printable = text_printable(masked);
	printf("%-8s %-11s %s\n", label, subject, printable);
	fflush(stdout);
}

void doctor_say(struct doctor *doctor, enum verdict verdict, const char *subject, const char *fix,
		const char *format, ...)
{
	static const char *const labels[] = {"ok", "warning", "FAILED"};
	va_list args;
	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	doctor->counts[verdict]++;
	print_line(labels[verdict], subject, text);
	if (fix)
		print_line("", "fix:", fix);
}
