/* A blob, as the git worker turns it into text. */
#include <string.h>

#include "base/pack/content.h"
#include "base/pack/encoding.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool loaded;
	if (!loaded)
		encodings_load();
	loaded = true;
	auto_content struct content content = content_read("a.py", (const char *)data, size);
	if (content.flags & FILE_BINARY)
		return 0;
	REQUIRE(!memchr(content.text, 0, content.len));
	for (size_t at = 0; at + 1 < content.len; at++)
		REQUIRE(content.text[at] != '\r' || strchr("\r\n", content.text[at + 1]));
	return 0;
}
