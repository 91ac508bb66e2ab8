/* The text sanitiser, and the masking of secrets. */
#include "base/alloc.h"
#include "base/secret/mask.h"
#include "base/text.h"
#include "server/review/publish/inert.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = xmemdup(data, size);
	auto_buf struct buf out = BUF_INIT(16 * MIB);
	inert_prose(&out, text);
	inert_code(&out, text);
	inert_diagram_label(&out, text);
	REQUIRE(!strpbrk(buf_text(&out), "\r\n") && *buf_text(&out) != '/');
	buf_add_char(&out, '\n');
	inert_block(&out, "", text);
	REQUIRE(utf8_is_valid(out.data, out.len) && !strchr(out.data, '\r') &&
		!strstr(out.data, "\n/"));

	auto_free char *masked = mask_secrets(text);
	size_t len = strlen(text);
	REQUIRE(strlen(masked) == len && (!utf8_is_valid(text, len) || utf8_is_valid(masked, len)));
	return 0;
}
