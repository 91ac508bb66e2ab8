/* A guest's DNS query. */
#include <string.h>

#include "base/text.h"
#include "base/wire/egress.h"
#include "tests/fuzz/fuzz.h"

#define GRANTED "packages.test"
#define ANSWER_BYTES 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_json json_t *policy = json_pack("{s[{sssiss}]}", "destinations", "name", GRANTED,
					     "port", 443, "kind", "tls");
	auto_verdict struct egress_verdict query = {0};
	auto_buf struct buf reply = BUF_INIT(64 * KIB);
	egress_judge_query(&query, policy, data, MIN_OF(size, EGRESS_MAX_DNS_BYTES), &reply);
	REQUIRE(query.refusal || text_equal(query.name, GRANTED));
	REQUIRE(reply.len <= size + (query.refusal ? 0 : ANSWER_BYTES));
	REQUIRE(!reply.len || memcmp(reply.data, data, 2) == 0);
	return 0;
}
