/* An agent for the sandbox's tests: it does what its job's "do" says. */
#include <signal.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

enum {
	PACK_FD = 3,
	DELTA_FD,
	CACHE_FD
};
#define LABEL_BYTES 4096

static void say(json_t *record)
{
	json_dumpfd(record, STDOUT_FILENO, JSON_COMPACT);
	dprintf(STDOUT_FILENO, "\n");
	json_decref(record);
}

static json_t *text_at(int fd, off_t offset)
{
	auto_free char *text = xcalloc(LABEL_BYTES + 1, 1);
	return pread(fd, text, LABEL_BYTES, offset) < 0 ? json_null() : json_clean_string(text);
}

/* Reports what it can see, then leaves the job's "note" in its cache. */
static int describe(const json_t *job)
{
	auto_free char *random = random_hex(16);
	off_t offset = json_int(job, "offset");
	say(json_pack("{so so so ss sI si sI sb}", "pack", text_at(PACK_FD, offset), "delta",
		      text_at(DELTA_FD, 0), "cache", text_at(CACHE_FD, 0), "random", random,
		      "wall_ms", (json_int_t)clock_wall_ms(), "uid", (int)getuid(), "padding",
		      (json_int_t)strlen(json_text_or(job, "padding", "")), "wrote_pack",
		      pwrite(PACK_FD, "x", 1, 0) == 1));
	const char *note = json_text(job, "note");
	dprintf(STDERR_FILENO, "described\n");
	return note && pwrite(CACHE_FD, note, strlen(note) + 1, 0) < 0;
}

/* Writes "count" numbered lines, or without a count never stops. */
static int count(const json_t *job)
{
	FILE *stream = json_flag(job, "to_log") ? stderr : stdout;
	setvbuf(stream, NULL, _IOFBF, 64 * KIB);
	for (int64_t i = 0; i < json_int(job, "count") || !json_at(job, "count"); i++)
		fprintf(stream, "%lld %500s%s", (long long)i, "",
			json_text_or(job, "ending", "\n"));
	return 0;
}

/* Fills "mib" of its cache with bytes that compress by half, as an index might. */
static int fill_cache(const json_t *job)
{
	for (int64_t i = 1; i <= json_int(job, "mib"); i++) {
		auto_free char *text = random_hex(MIB / 2);
		if (pwrite(CACHE_FD, text, MIB, i * (off_t)MIB) < 0)
			return EXIT_FAILURE;
	}
	return 0;
}

static int hang(const json_t *job)
{
	say(json_object());
	for (;;)
		sleep(1000);
	return 0;
}

static int crash(const json_t *job)
{
	say(json_object());
	abort();
}

static int fail(const json_t *job)
{
	dprintf(STDERR_FILENO, "first words\nlast \033[31mwords\n");
	return 7;
}

static int hog(const json_t *job)
{
	for (;;) {
		volatile char *block = xmalloc(MIB);
		for (size_t i = 0; i < MIB; i += 4096)
			block[i] = 1;
	}
	return 0;
}

int main(void)
{
	static const struct {
		const char *name;
		int (*act)(const json_t *job);
	} acts[] = {{"describe", describe},
		    {"count", count},
		    {"fill_cache", fill_cache},
		    {"hang", hang},
		    {"crash", crash},
		    {"fail", fail},
		    {"hog", hog}};
	auto_error struct error err = {0};
	auto_buf struct buf text = BUF_INIT(16 * MIB);
	auto_json json_t *job = NULL;
	if (buf_read_all(&text, STDIN_FILENO, &err) < 0 ||
	    json_parse(&job, buf_text(&text), text.len, &err) < 0)
		return EXIT_FAILURE;
	for (size_t i = 0; i < COUNT_OF(acts); i++)
		if (text_equal(json_text(job, "do"), acts[i].name))
			return acts[i].act(job);
	return EXIT_FAILURE;
}
