/* The first bytes of a guest's TLS connection. */
#include <arpa/inet.h>
#include <string.h>

#include "base/text.h"
#include "base/wire/egress.h"
#include "tests/fuzz/fuzz.h"

#define GRANTED "packages.test"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_json json_t *policy = json_pack("{s[{sssiss}]}", "destinations", "name", GRANTED,
					     "port", 443, "kind", "tls");
	const struct egress_opening opening = {egress_address(policy, GRANTED), htons(443),
					       EGRESS_TLS, 0};
	auto_verdict struct egress_verdict whole = {0}, half = {0};
	bool decided = egress_judge_hello(&whole, policy, &opening, data, size);
	if (decided && !whole.refusal)
		REQUIRE(text_equal(whole.name, GRANTED));
	/* Where the stream happens to be cut must not change the verdict. */
	if (egress_judge_hello(&half, policy, &opening, data, size / 2))
		REQUIRE(decided && text_equal(half.refusal, whole.refusal));
	return 0;
}
