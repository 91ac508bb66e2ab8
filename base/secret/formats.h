/* The providers' formats. To add one, add a row to formats.c and run `make unit T=secrets`. */
#pragma once
#include "base/wire/finding.h"

struct secret_format {
	const char *name;   /* "GitHub token" */
	const char *prefix; /* the literal start, of two bytes or more */
	const char *rest; /* a PCRE2 pattern for what follows; no letter or digit may come after */
	/* What follows the prefix in a valid one, for the tests. <aN>, <uN>, <dN> and <hN> stand
	 * for N random letters and digits, capitals, digits and hexadecimal digits; <c> for the
	 * checksum. */
	const char *example;
	enum severity severity;
	bool checksummed;       /* ends in the CRC-32 of the rest, as six base-62 digits */
	bool common_in_samples; /* stays quiet in tests and docs */
};

extern const struct secret_format secret_formats[];
extern const size_t secret_format_count;

#define SECRET_CHECKSUM_BYTES 6
void secret_checksum(char out[static SECRET_CHECKSUM_BYTES], const char *text, size_t len);
