/* The search for copies on a damaged index. Each pair of bytes adds a word to it: one of the true
 * index's, or else a small number, as its marks are. */
#include <sys/mman.h>

#include "agents/code/run.h"
#include "base/pack/agent_index.h"
#include "base/pack/changeset.h"
#include "tests/fuzz/fuzz.h"

extern const struct agent agent_bloat;

#define STEP(name) \
	"    " name " = scale(total, rates['" name "']) + offset(order, 2) - order.credit\n"
#define FUNCTION                                                                             \
	"def price(order, total, rates):\n" STEP("tax") STEP("fee") STEP("tip") STEP("toll") \
		STEP("levy") STEP("duty") "    return tax + fee + tip + toll + levy + duty\n"

static const struct sample_file files[] = {
	{.path = "a.py", .base = FUNCTION, .head = FUNCTION},
	{.path = "b.py", .base = "x = 1\n", .head = "x = 1\n" FUNCTION},
};

static void ignore(const json_t *record, void *context)
{
}

/* Without an index to write, it reviews. */
static void run(int pack, int delta, struct buf *index)
{
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	REQUIRE(changeset_open(&set, pack, delta, &err) == 0);
	auto_json json_t *request = json_object();
	auto_job struct job job = job_start(request, set, ignore, NULL);
	REQUIRE((index ? agent_bloat.index(&job, index, &err)
		       : job_run(&job, &agent_bloat, &err)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_error struct error err = {0};
	auto_close int plain = -1;
	auto_close int delta = -1;
	auto_close int indexed = memfd_create("pack", MFD_CLOEXEC);
	auto_buf struct buf sound = BUF_INIT(MIB);
	auto_buf struct buf damaged = BUF_INIT(AGENT_INDEX_MAX_BYTES);
	REQUIRE(changeset_write_samples(&plain, &delta, files, COUNT_OF(files), &err) == 0);
	run(plain, delta, &sound);
	buf_add_text(&damaged, agent_index_stamp);
	for (; size >= 2; data += 2, size -= 2) {
		uint32_t word = data[1];
		if (data[0] & 1)
			memcpy(&word, sound.data + word % (sound.len / sizeof(word)) * sizeof(word),
			       sizeof(word));
		buf_add(&damaged, &word, sizeof(word));
	}
	buf_add(&damaged, data, size);
	__attribute__((cleanup(pack_release))) struct pack pack = {0};
	REQUIRE(pack_open(&pack, plain, NULL, &err) == 0);
	REQUIRE(pack_copy_with_agent_index(indexed, &pack, &damaged, &err) == 0);
	run(indexed, delta, NULL);
	return 0;
}
